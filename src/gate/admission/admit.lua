-- Decides a batch of entries for one subject. Deducting and journalling are one atomic step.
--
-- The subject's module supplies `admit(gate, request, userId)`. It returns a refusal's code, or 'contested' if only
-- pending entries are in the way. Otherwise it returns { deducted, grant }, where `grant` is what settlement needs to know.
-- `request` is { ask, part, standing, hasKey }, and all who ask for the same share one. `gate` has:
--   terms      the terms and counters, as MySQL had them
--   deducted   by counter, what the pending entries have taken since
--   isFull     whether the journal has no room
--   keys, nextWord()
--
-- ARGV: 1 the gate's name, 2 the batch as JSON (see gate-batch.ts), 3 the journal's bound, 4 random bytes, 5 the most lanes
-- Returns JSON { answers, wake }, or nil if there is no gate. `wake` is a lane to call a consumer to. An answer is
-- '' (admitted), the user's pending entry, 'holder', 'stale', or the refusal that `admit` returned.
-- @include ../store/gate.lua: WATCHED, now, keysOf, keepAlive
-- @include ../journal/append.lua: depth, append
-- @include <rules>: admit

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

local batch, requests, names = cjson.decode(ARGV[2]), {}, {}
local userIds = batch.userIds
for i, userId in ipairs(userIds) do
  requests[i] = batch.requests[batch.requestOf[i]]
  names[i] = requests[i].part and requests[i].part .. userId or userId
end
local pendingBefore = redis.call('HMGET', keys.pending, unpack(names))
local isHolder = redis.call('SMISMEMBER', keys.holders, unpack(userIds))
local silentMs = now - (tonumber(pushedAt) or 0)
local isStuck = silentMs > STUCK_MS and now - (lastRecord and lastRecord:match('%d+') or 0) > STUCK_MS
local room = ARGV[3] * (now < (tonumber(heldUntil) or 0) and 0.5 or 1) - depth -- see throttle.lua

local BINDING = {}
local function decide(i, pendingEntry)
  local request = requests[i]
  if request.isBinding then
    return gate.isFull and 'try_again' or BINDING
  elseif pendingEntry then
    return pendingEntry
  elseif isHolder[i] == 1 and not request.standing then
    return 'holder'
  end
  local decision = admit(gate, request, userIds[i])
  if type(decision) == 'table' or decision == 'try_again' then
    return decision
  elseif decision == 'contested' then
    return isStuck and 'sold_out' or decision
  end
  return silentMs > FRESH_MS and 'stale' or decision
end

-- Writing JSON is most of an entry's cost here, so a table that several entries share is written once.
local encoded = setmetatable({}, {
  __index = function(texts, value)
    texts[value] = cjson.encode(value)
    return texts[value]
  end,
})
local admittedAt = string.format(',"at":%d,"ask":', now)
local function entryOf(i, decision)
  local rest = decision == BINDING and '}' or ',' .. encoded[decision]:sub(2)
  return batch.openings[i] .. admittedAt .. encoded[requests[i].ask] .. rest
end

-- Errors do not roll back, so all entries are decided before any is journalled or deducted for.
local answers, entries, entriesByName, pending, holders = {}, {}, {}, {}, {}
for i, name in ipairs(names) do
  gate.isFull = #entries >= room
  local pendingEntry = entriesByName[name] or pendingBefore[i]
  local decision = decide(i, pendingEntry)
  answers[i] = type(decision) == 'string' and decision or ''
  if decision == BINDING then
    -- It must be settled after the entry that it is bound to, which may be in another lane, so a copy goes ahead.
    if pendingEntry then
      entries[#entries + 1] = pendingEntry
    end
    entries[#entries + 1] = entryOf(i, decision)
  elseif answers[i] == '' then
    local entry, count = entryOf(i, decision), #holders + 1
    entries[#entries + 1], entriesByName[name], isStuck = entry, entry, false
    holders[count], pending[2 * count - 1], pending[2 * count] = userIds[i], name, entry
    for counter, amount in pairs(decision.deducted) do
      gate.deducted[counter] = gate.deducted[counter] + amount
    end
  end
end

local recordId, wake
if #entries > 0 then
  recordId, wake = append(batch.subject, entries, tonumber(ARGV[5]))
end
if #holders > 0 then
  redis.call('HSET', keys.pending, unpack(pending))
  redis.call('SADD', keys.holders, unpack(holders))
  redis.call('HSET', keys.state, 'lastRecord', recordId)
  for counter, amount in pairs(gate.deducted) do
    if amount > 0 then
      redis.call('HSET', keys.deducted, counter, amount)
    end
  end
end
redis.call('HSET', keys.state, 'askedAt', now)
keepAlive(keys, opensAt)
return cjson.encode({ answers = answers, wake = wake })
