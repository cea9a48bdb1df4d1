-- Reads the oldest records of a journal for one drainer. The lease only saves work: two drainers at once
-- would settle the same entries twice, which is harmless. Letting go and finding the journal empty are
-- one step, so the next admission always calls a new drainer.
--
-- KEYS: 1 the journal, 2 its drainer
-- ARGV: 1 the drainer's token, 2 the most records, 3 '1' to let go if there are none
-- Returns JSON { ids, records }, or nil if another drainer has the lease.
local LEASE_MS = 2000

local holder = redis.call('GET', KEYS[2])
if holder and holder ~= 'called' and holder ~= ARGV[1] then
  return nil
end

local ids, records = {}, {}
for i, record in ipairs(redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', ARGV[2])) do
  ids[i], records[i] = record[1], record[2][2]
end
if #ids == 0 and ARGV[3] == '1' then
  redis.call('DEL', KEYS[2])
else
  redis.call('SET', KEYS[2], ARGV[1], 'PX', LEASE_MS)
end
return cjson.encode({ ids = ids, records = records })
