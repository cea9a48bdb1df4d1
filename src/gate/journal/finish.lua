-- Deletes settled records from a journal's lane. In the same step each gate gives back what it had deducted for the
-- settled entries, and takes the image that counts their wins, so a win is never in neither.
--
-- KEYS: those of the partition, and of each subject's gate
-- ARGV: 1 the lane, 2 JSON { recordIds, subjects }. A subject is
--       { image, ids, names, deductions, deductionOf }: the entries' ids and pending names, their different
--       deductions, and the place of each entry's among those.
-- @include ../store/gate.lua: JOURNALS, DEPTHS, keysOf, sizeOf, takeImage
local lane, batch = tonumber(ARGV[1]), cjson.decode(ARGV[2])

local function release(keys, subject)
  local names, totals, isReleased = {}, {}, {}
  for i, entry in ipairs(redis.call('HMGET', keys.pending, unpack(subject.names))) do
    local name, opening = subject.names[i], '{"id":"' .. subject.ids[i] .. '"'
    -- Otherwise it was released before, as a copy is, or the gate is a newer one that never deducted for it.
    if entry and entry:sub(1, #opening) == opening and not isReleased[name] then
      names[#names + 1], isReleased[name] = name, true
      for counter, amount in pairs(subject.deductions[subject.deductionOf[i]]) do
        totals[counter] = (totals[counter] or 0) + amount
      end
    end
  end
  for counter, amount in pairs(totals) do
    if redis.call('HINCRBY', keys.deducted, counter, -amount) <= 0 then
      redis.call('HDEL', keys.deducted, counter)
    end
  end
  if #names > 0 then
    redis.call('HDEL', keys.pending, unpack(names))
  end
end

-- First, so that a broken gate cannot keep settled records in the journal.
local deleted = 0
for _, id in ipairs(batch.recordIds) do
  for _, record in ipairs(redis.call('XRANGE', JOURNALS[lane], id, id)) do
    redis.call('XDEL', JOURNALS[lane], id)
    deleted = deleted + sizeOf(record)
  end
end
if deleted > 0 and redis.call('HINCRBY', DEPTHS, lane, -deleted) <= 0 then
  redis.call('HDEL', DEPTHS, lane)
end
for number, subject in ipairs(batch.subjects) do
  local keys = keysOf(number)
  if subject.image then
    takeImage(keys, subject.image)
  end
  release(keys, subject)
end
