-- Adds entries to a partition's journal, for admit.lua. Each lane has a consumer of its own, so a subject whose
-- entries may settle in any order takes as many lanes as its backlog calls for, and with them as many workers.
-- @include ../store/gate.lua: JOURNALS, CONSUMERS, DEPTHS
local CALL_LIFE_MS = 1000
-- A lane with fewer entries is kept up with, and another would only make the batches smaller.
local BUSY_LANE = 500

local depths, depth = redis.call('HMGET', DEPTHS, 1, 2, 3, 4), 0
for lane = 1, #JOURNALS do
  depths[lane] = math.max(tonumber(depths[lane]) or 0, 0)
  depth = depth + depths[lane]
end

local function laneAmong(lanes)
  local best = 1
  for lane = 2, lanes do
    if depths[best] >= BUSY_LANE and depths[lane] < depths[best] then
      best = lane
    end
  end
  return best
end

-- `entries` are JSON texts. Returns their record's id, and its lane if that has no consumer and none was called.
local function append(subject, entries, lanes)
  local lane = laneAmong(lanes)
  local record = cjson.encode(subject):sub(1, -2) .. ',"entries":[' .. table.concat(entries, ',') .. ']}'
  local recordId = redis.call('XADD', JOURNALS[lane], '*', 'record', record, 'size', #entries)
  redis.call('HINCRBY', DEPTHS, lane, #entries)
  return recordId, redis.call('SET', CONSUMERS[lane], 'called', 'NX', 'PX', CALL_LIFE_MS) and lane or nil
end
