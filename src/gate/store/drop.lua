-- Removes a gate. UNLINK frees a large set in the background, where DEL would hold Redis up.
--
-- ARGV: 1 the gate's name
-- @include gate.lua: WATCHED, keysOf
local keys = keysOf(1)
redis.call('UNLINK', keys.state, keys.pending, keys.deducted, keys.holders, keys.shares)
redis.call('ZREM', WATCHED, ARGV[1])
