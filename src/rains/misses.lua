-- Remembers misses that the gate did not decide itself, or with none forgets them all.
--
-- ARGV: 1 JSON { taps, untilMs }
-- @include ../gate/store/gate.lua: keysOf
local key = keysOf(1).misses
local misses = cjson.decode(ARGV[1])
if #misses.taps == 0 then
  return redis.call('UNLINK', key)
end
redis.call('SADD', key, unpack(misses.taps))
redis.call('PEXPIREAT', key, misses.untilMs)
