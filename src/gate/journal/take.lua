-- Reads the oldest records of a journal's lane for one consumer. The lock only saves work: two consumers at once
-- would settle the same entries twice, which is harmless. Letting go and finding the lane empty are
-- one step, so the next admission always calls a new consumer.
--
-- ARGV: 1 the lane, 2 the consumer's token, 3 the most entries, 4 '1' to let go if there are none, 5 the id to read after
-- Returns { ids, records }, or nil if another consumer has the lock.
-- @include ../store/gate.lua: JOURNALS, CONSUMERS, sizeOf
local LOCK_MS = 2000
-- Metadata makes an entry up to 60 times its usual size. A batch too large for MySQL would fail for ever.
local MAX_BYTES = 512 * 1024
local RECORDS_PER_READ = 8

local lane, token = tonumber(ARGV[1]), ARGV[2]
local holder = redis.call('GET', CONSUMERS[lane])
if holder and holder ~= 'called' and holder ~= token then
  return nil
end

local function oldest(most)
  local ids, records, entries, bytes = {}, {}, 0, 0
  repeat
    local read = redis.call('XRANGE', JOURNALS[lane], '(' .. (ids[#ids] or ARGV[5]), '+', 'COUNT', RECORDS_PER_READ)
    for _, record in ipairs(read) do
      ids[#ids + 1], records[#records + 1] = record[1], record[2][2]
      entries, bytes = entries + sizeOf(record), bytes + #record[2][2]
      if entries >= most or bytes >= MAX_BYTES then
        return ids, records
      end
    end
  until #read < RECORDS_PER_READ
  return ids, records
end

local ids, records = oldest(tonumber(ARGV[3]))
if #ids == 0 and ARGV[4] == '1' then
  redis.call('DEL', CONSUMERS[lane])
else
  redis.call('SET', CONSUMERS[lane], token, 'PX', LOCK_MS)
end
return { ids, records }
