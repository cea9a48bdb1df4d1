// The most that any service on this stack could answer: check the token, and return a constant.
const { serve } = require('./serve');

void serve({ '/v1/sales/:id/purchases': () => ({ ok: true }) });
