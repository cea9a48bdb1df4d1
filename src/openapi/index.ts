export { describeApi, serveDocs } from './document';
