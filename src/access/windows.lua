-- Counts each request in all of its sliding windows, or in none. local-windows.ts does the same in memory.
-- KEYS     the windows of all requests, in order: lists of `time` or `time:mark`, newest first
-- ARGV[1]  JSON: for each request, for each of its windows, [count, windowMs, mark?]
-- Returns  for each refused request {its index, the full window's index, waitMs, marks}, counted from 0
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stamp = string.format('%d', now)

local function leftMs(entry, windowMs)
  return math.min(string.match(entry, '^%d+') + windowMs - now, windowMs)
end

local function earlierMarks(key, windowMs)
  local marks = {}
  for _, entry in ipairs(redis.call('LRANGE', key, 1, -1)) do
    if leftMs(entry, windowMs) > 0 then
      marks[#marks + 1] = string.match(entry, ':(.*)')
    end
  end
  return marks
end

-- Pushes first and looks afterwards, so that a caller who is not known costs two commands.
-- Returns whether the request was counted, and if it was refused, the wait and the marks.
local function take(key, count, windowMs, mark)
  local length = redis.call('LPUSH', key, mark and stamp .. ':' .. mark or stamp)
  local marks = mark and length > 1 and earlierMarks(key, windowMs) or {}
  for _, earlier in ipairs(marks) do
    if earlier == mark then
      redis.call('LPOP', key)
      return false
    end
  end
  if length > count then
    local waitMs = leftMs(redis.call('LINDEX', key, count), windowMs)
    if waitMs > 0 then
      redis.call('LPOP', key)
      return false, waitMs, marks
    end
    redis.call('LTRIM', key, 0, count - 1)
  end
  redis.call('PEXPIRE', key, windowMs)
  return true
end

local refused, offset, counted = {}, 0, {}
for request, windows in ipairs(cjson.decode(ARGV[1])) do
  for index, window in ipairs(windows) do
    local waitMs, marks
    counted[index], waitMs, marks = take(KEYS[offset + index], window[1], window[2], window[3])
    if waitMs then
      for earlier = 1, index - 1 do
        if counted[earlier] then
          redis.call('LPOP', KEYS[offset + earlier])
        end
      end
      refused[#refused + 1] = { request - 1, index - 1, waitMs, marks }
      break
    end
  end
  offset = offset + #windows
end
return refused
