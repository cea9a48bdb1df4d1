-- Reads a gate for reconciliation, clears what Redis alone shows to be wrong, and says when to look again.
--
-- ARGV: 1 the gate's name
-- Returns JSON: { version, terms, isBusy, flaw }. A missing gate has no version, and `flaw` says what was cleared.
-- @include gate.lua: JOURNALS, WATCHED, now, keysOf
local TYPES = { state = 'hash', pending = 'hash', deducted = 'hash', holders = 'set', shares = 'list', misses = 'set' }
local FIRST_WAIT_MS = 5000
local WATCH_LIFE_MS = 600000

local function hasRecordsUntil(time)
  for _, journal in ipairs(JOURNALS) do
    if #redis.call('XRANGE', journal, '-', time, 'COUNT', 1) > 0 then
      return true
    end
  end
end

local keys, flaw = keysOf(1), nil
for name, expected in pairs(TYPES) do
  local actual = redis.call('TYPE', keys[name]).ok
  if actual ~= expected and actual ~= 'none' then
    redis.call('UNLINK', keys[name])
    flaw = name .. ' was not a ' .. expected .. ' in Redis'
  end
end

local version, terms, lastRecord, askedAt = unpack(redis.call('HMGET', keys.state, 'version', 'terms', 'lastRecord', 'askedAt'))
local isBusy = redis.call('EXISTS', keys.pending, keys.deducted) > 0
if isBusy and not hasRecordsUntil(lastRecord and lastRecord:match('%d+') or '+') then
  redis.call('UNLINK', keys.pending, keys.deducted)
  isBusy, flaw = false, 'Redis had deducted for entries that were not in the journal'
end

-- Any request brings the next look forward, so a gate that nobody asks can be looked at ever more rarely.
local idleMs = now - (tonumber(askedAt) or 0)
if idleMs < WATCH_LIFE_MS then
  redis.call('ZADD', WATCHED, 'XX', now + math.max(FIRST_WAIT_MS, 3 * idleMs), ARGV[1])
else
  redis.call('ZREM', WATCHED, ARGV[1])
end
return cjson.encode({ version = tonumber(version), terms = terms or nil, isBusy = isBusy, flaw = flaw })
