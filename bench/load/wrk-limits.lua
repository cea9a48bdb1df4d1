-- Each request is a GET of the list in the URL, with no token and another limit from 1 to 500.
local common = dofile(os.getenv('COMMON'))

local limit = 0

function request()
  -- A step that shares no factor with 500 reaches every limit, and mixes small with large.
  limit = (limit + 136) % 500 + 1
  return wrk.format('GET', wrk.path .. '?limit=' .. limit)
end

function response(status, _, body) common.record(status, body) end
