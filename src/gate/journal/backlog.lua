-- Says what waits in each lane of a partition's journal. A count that has outlived its records is cleared.
--
-- Returns { entries, the oldest record's id } for each lane.
-- @include ../store/gate.lua: JOURNALS, DEPTHS
local backlogs = {}
for lane, journal in ipairs(JOURNALS) do
  local records, entries = redis.call('XLEN', journal), tonumber(redis.call('HGET', DEPTHS, lane)) or 0
  if records > 0 then
    backlogs[lane] = { math.max(entries, records), redis.call('XRANGE', journal, '-', '+', 'COUNT', 1)[1][1] }
  else
    backlogs[lane] = { 0 }
    if entries ~= 0 then
      redis.call('HDEL', DEPTHS, lane)
    end
  end
end
return backlogs
