-- Deletes settled records from a journal's lane. In the same step each gate gives back what it had deducted for the
-- settled entries, and takes the image that counts their wins, so a win is never in neither.
--
-- KEYS: those of the partition, and of each subject's gate
-- ARGV: 1 the lane, 2 JSON { records, subjects }. `records` has their numbers of entries, by id. A subject is
--       { image, ids, names, deductions, deductionOf }: the entries' ids and pending names, their different
--       deductions, and the place of each entry's among those.
-- @include ../store/gate.lua: JOURNALS, DEPTHS, keysOf, takeImage
local lane, batch = tonumber(ARGV[1]), cjson.decode(ARGV[2])

local function release(keys, subject)
  local names, totals = {}, {}
  for i, entry in ipairs(redis.call('HMGET', keys.pending, unpack(subject.names))) do
    -- Otherwise it was released before, or the gate is a newer one that never deducted for it.
    if entry and entry:find(subject.ids[i], 1, true) == #'{"id":"' + 1 then
      names[#names + 1] = subject.names[i]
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
for id, size in pairs(batch.records) do
  deleted = deleted + redis.call('XDEL', JOURNALS[lane], id) * size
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
