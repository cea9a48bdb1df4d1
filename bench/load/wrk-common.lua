-- What the wrk scripts share: tokens, the count of outcomes, and the result as a line of JSON.
--
-- TOKENS, TOKENS_OFFSET           the file of tokens, and the byte at which the new users start
-- TOKENS_STRIDE                   takes one token in this many, and leaves the rest to other copies of wrk
-- STOP_AT_ANSWERS, STOP_AT_WINS   optional; prints "enough" on reaching either
local common = {}

local tokens = assert(io.open(os.getenv('TOKENS')))
tokens:seek('set', tonumber(os.getenv('TOKENS_OFFSET')))
local stride = tonumber(os.getenv('TOKENS_STRIDE'))
local answersLeft = tonumber(os.getenv('STOP_AT_ANSWERS') or '') or math.huge
local winsLeft = tonumber(os.getenv('STOP_AT_WINS') or '') or math.huge

-- These are global so that done(), which runs in another Lua state, can fetch them.
outcomes = {}
usersTaken = 0

local function readToken()
  local token = tokens:read()
  if token then return token end
  tokens:seek('set')
  return tokens:read()
end

function common.nextToken()
  usersTaken = usersTaken + stride
  for _ = 2, stride do readToken() end
  return readToken()
end

-- Joining strings is several times cheaper than wrk.format.
function common.post(path, token, headers, body)
  return 'POST ' .. path .. ' HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ' .. token .. '\r\n'
    .. (headers or '') .. 'Content-Length: ' .. #(body or '') .. '\r\n\r\n' .. (body or '')
end

function common.get(path, token)
  return 'GET ' .. path .. ' HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ' .. token .. '\r\n\r\n'
end

-- An outcome is a refusal's code or else the status, unless the caller has a name for it.
function common.record(status, body, name)
  local outcome = name or status >= 400 and body:match('"code":"([%w_]+)"') or tostring(status)
  outcomes[outcome] = (outcomes[outcome] or 0) + 1
  answersLeft = answersLeft - 1
  if status == 201 or status == 202 then winsLeft = winsLeft - 1 end
  if answersLeft == 0 or winsLeft == 0 then
    answersLeft, winsLeft = math.huge, math.huge
    wrk.thread:stop()
    io.stdout:write('\nenough\n')
    io.stdout:flush()
  end
end

local thread
function setup(only) thread = only end

function done(summary, latency)
  local counts = {}
  for outcome, count in pairs(thread:get('outcomes')) do
    counts[#counts + 1] = string.format('"%s":%d', outcome, count)
  end
  local errors = summary.errors
  local unanswered = errors.connect + errors.read + errors.write + errors.timeout
  if unanswered > 0 then counts[#counts + 1] = string.format('"unanswered":%d', unanswered) end
  print(string.format(
    '{"requests":%d,"p50Ms":%f,"p99Ms":%f,"generatorCpuSeconds":%f,"usersTaken":%d,"outcomes":{%s}}',
    summary.requests, latency:percentile(50) / 1000, latency:percentile(99) / 1000, os.clock(),
    thread:get('usersTaken'), table.concat(counts, ',')))
end

return common
