-- Each request is a new user's POST to the path in the URL.
local common = dofile(os.getenv('COMMON'))

function request() return common.post(wrk.path, common.nextToken()) end

function response(status, _, body) common.record(status, body) end
