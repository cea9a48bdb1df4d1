-- Decides a batch of entries for one subject. Deducting and journalling are one atomic step.
--
-- The subject's module supplies `admit(gate, entry)`. It returns a refusal's code, or 'contested' if only pending
-- entries are in the way. Otherwise it sets `entry.deducted`, and `entry.grant` if settlement needs to know more. `gate` has:
--   terms      the terms and counters, as MySQL had them
--   deducted   by counter, what the pending entries have taken since
--   isFull     whether the journal has no room
--   keys, nextWord()
--
-- ARGV: 1 the gate's name, 2 the entries as JSON, 3 the journal's bound, 4 random bytes
-- Returns JSON { answers, wake }, or nil if there is no gate. `wake` asks the caller to call a consumer. An answer is
-- '' (admitted), the record of the user's pending entry, 'holder', 'stale', or what `admit` returned.
-- @include ../store/gate.lua: JOURNAL, CONSUMER, WATCHED, now, keysOf, keepAlive
-- @include <rules>: admit
local CALL_LIFE_MS = 1000
-- A push may have been lost, so an image that is older than this can admit, but not refuse.
local FRESH_MS = 5000
-- A crowd does not wait for pending entries that have not moved for this long, as when a row is locked.
local STUCK_MS = 1000

local keys = keysOf(1)
local state = redis.call('HMGET', keys.state, 'terms', 'opensAt', 'pushedAt', 'heldUntil', 'lastRecord')
local terms, opensAt, pushedAt, heldUntil, lastRecord = unpack(state)
if not terms then
  return nil
end
redis.call('ZADD', WATCHED, 'LT', now, ARGV[1])

local gate = { keys = keys, terms = cjson.decode(terms) }
gate.deducted = setmetatable({}, {
  __index = function(deducted, counter)
    deducted[counter] = tonumber(redis.call('HGET', keys.deducted, counter)) or 0
    return deducted[counter]
  end,
})
local random, randomOffset = ARGV[4], 1
function gate.nextWord()
  local high, low
  high, low, randomOffset = struct.unpack('>I3I4', random, randomOffset)
  return (high % 2 ^ 21) * 2 ^ 32 + low
end

local entries, names, userIds = cjson.decode(ARGV[2]), {}, {}
for i, entry in ipairs(entries) do
  names[i], userIds[i] = entry.part and entry.part .. entry.userId or entry.userId, entry.userId
end
local recordIds = redis.call('HMGET', keys.pending, unpack(names))
local isHolder = redis.call('SMISMEMBER', keys.holders, unpack(userIds))
local silentMs = now - (tonumber(pushedAt) or 0)
local isStuck = silentMs > STUCK_MS and now - (lastRecord and lastRecord:match('%d+') or 0) > STUCK_MS
local room = ARGV[3] * (now < (tonumber(heldUntil) or 0) and 0.5 or 1) - redis.call('XLEN', JOURNAL) -- see throttle.lua

local function recordWith(id)
  local found = id and redis.call('XRANGE', JOURNAL, id, id)[1]
  return found and found[2][2]
end

local function decide(entry, pendingRecord, mayHold)
  if entry.boundTo then
    return gate.isFull and 'try_again' or ''
  elseif pendingRecord then
    return pendingRecord
  elseif mayHold and not entry.standing then
    return 'holder'
  end
  local refusal = admit(gate, entry)
  if not refusal or refusal == 'try_again' then
    return refusal or ''
  elseif refusal == 'contested' then
    return isStuck and 'sold_out' or refusal
  end
  return silentMs > FRESH_MS and 'stale' or refusal
end

-- Errors do not roll back, so all entries are decided before any is journalled or deducted for.
local answers, admitted, records, recordsByName = {}, {}, {}, {}
for i, entry in ipairs(entries) do
  gate.isFull = #admitted >= room
  answers[i] = decide(entry, recordsByName[names[i]] or recordWith(recordIds[i]), isHolder[i] == 1)
  if answers[i] == '' then
    entry.at, entry.standing = now, nil
    admitted[#admitted + 1], records[i] = i, cjson.encode(entry)
    if entry.deducted then
      isStuck = false
      recordsByName[names[i]] = records[i]
      for counter, amount in pairs(entry.deducted) do
        gate.deducted[counter] = gate.deducted[counter] + amount
      end
    end
  end
end

local pending, holders = {}, {}
for _, i in ipairs(admitted) do
  local recordId = redis.call('XADD', JOURNAL, '*', 'entry', records[i])
  if entries[i].deducted then
    holders[#holders + 1] = userIds[i]
    pending[2 * #holders - 1], pending[2 * #holders], lastRecord = names[i], recordId, recordId
  end
end
if #holders > 0 then
  redis.call('HSET', keys.pending, unpack(pending))
  redis.call('SADD', keys.holders, unpack(holders))
  redis.call('HSET', keys.state, 'lastRecord', lastRecord)
  for counter, amount in pairs(gate.deducted) do
    if amount > 0 then
      redis.call('HSET', keys.deducted, counter, amount)
    end
  end
end
local wake = #admitted > 0 and redis.call('SET', CONSUMER, 'called', 'NX', 'PX', CALL_LIFE_MS) ~= false
redis.call('HSET', keys.state, 'askedAt', now)
keepAlive(keys, opensAt)
return cjson.encode({ answers = answers, wake = wake })
