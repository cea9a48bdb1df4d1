-- Notes that the subject's entries wait for its row in MySQL. admit.lua then keeps it to half the journal,
-- which leaves the other half to the rest of its partition.
--
-- ARGV: 1 for how many milliseconds, or 0 to end it
-- @include ../store/gate.lua: now, keysOf
local state = keysOf(1).state
if redis.call('EXISTS', state) == 1 then
  redis.call('HSET', state, 'heldUntil', now + ARGV[1])
end
