-- Deletes settled records from the journal. In the same step each gate gives back what it had deducted for them,
-- and takes the image that counts their wins, so a win is never in neither.
--
-- KEYS: those of the partition, and of each subject's gate
-- ARGV: 1 JSON { recordIds, subjects }. A subject is { image, recordIds, names, deducted }, with lists by entry.
-- @include ../store/gate.lua: JOURNAL, keysOf, takeImage
local batch = cjson.decode(ARGV[1])

local function release(keys, subject)
  local names, totals = {}, {}
  for i, recordId in ipairs(redis.call('HMGET', keys.pending, unpack(subject.names))) do
    -- Otherwise it was released before, or the gate is a newer one that never deducted for it.
    if recordId == subject.recordIds[i] then
      names[#names + 1] = subject.names[i]
      for counter, amount in pairs(subject.deducted[i]) do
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
redis.call('XDEL', JOURNAL, unpack(batch.recordIds))
for number, subject in ipairs(batch.subjects) do
  local keys = keysOf(number)
  if subject.image then
    takeImage(keys, subject.image)
  end
  release(keys, subject)
end
