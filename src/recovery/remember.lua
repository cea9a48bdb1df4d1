-- Keeps the highest count of beats that any process has read from MySQL.
--
-- KEYS: 1 the count
-- ARGV: 1 what this process has read, 2 for how many milliseconds to keep it
-- Returns the highest.
local highest = math.max(tonumber(redis.call('GET', KEYS[1])) or 0, tonumber(ARGV[1]))
redis.call('SET', KEYS[1], highest, 'PX', ARGV[2])
return highest
