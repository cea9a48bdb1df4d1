-- Adds to the end of a gate's list of shares. The rules use the list only once it is whole.
--
-- ARGV: the numbers to add
-- @include gate.lua: keysOf, keepAlive
local keys = keysOf(1)
redis.call('RPUSH', keys.shares, unpack(ARGV))
keepAlive(keys, redis.call('HGET', keys.state, 'opensAt'))
