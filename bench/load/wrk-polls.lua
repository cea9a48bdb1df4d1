-- Each request is a GET of the path in the URL, by the next of so many USERS, who take turns.
local common = dofile(os.getenv('COMMON'))
local requests, turn = {}, 0
for user = 1, tonumber(os.getenv('USERS')) do requests[user] = common.get(wrk.path, common.nextToken()) end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function response(status, _, body) common.record(status, body) end
