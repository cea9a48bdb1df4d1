-- The keys and helpers of the scripts about gates, which take them with `@include`.
-- All keys carry the partition's hash tag.
local JOURNALS = { unpack(KEYS, 1, 4) } -- streams, by lane: the partition's admitted entries, many to a record
local CONSUMERS = { unpack(KEYS, 5, 8) } -- strings, by lane: who drains it, or that someone has been called to
local DEPTHS = KEYS[9] -- hash: lane -> how many entries its records hold
local WATCHED = KEYS[10] -- sorted set: the partition's gates, by when reconciliation next looks

local IDLE_LIFE_MS = 3600000
local LONGEST_WAIT_MS = 86400000

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- The keys of the script's first gate, its second, and so on.
local function keysOf(number)
  local at = 10 + 6 * (number - 1)
  return {
    state = KEYS[at + 1], -- hash: the newest image, and when it came
    pending = KEYS[at + 2], -- hash: user -> their entry in the journal
    deducted = KEYS[at + 3], -- hash: counter -> how much of it the pending entries have taken
    holders = KEYS[at + 4], -- set: the users who were admitted. It may lack some, so it proves nothing of the rest.
    shares = KEYS[at + 5], -- list: what the rules hand out in order
    misses = KEYS[at + 6], -- set: tries that were refused for good, which MySQL does not know
  }
end

-- How many entries a record has, as XRANGE gives it.
local function sizeOf(record)
  return tonumber(record[2][4]) or 1
end

-- A distant start holds no memory for long: the gate is made again when it is needed.
local function keepAlive(keys, opensAtMs)
  local expiresAt = math.min(math.max(now, tonumber(opensAtMs) or 0), now + LONGEST_WAIT_MS) + IDLE_LIFE_MS
  for _, key in ipairs({ keys.state, keys.pending, keys.deducted, keys.holders, keys.shares }) do
    redis.call('PEXPIREAT', key, expiresAt)
  end
end

-- Keeps the newer image, or replaces the version that reconciliation found wrong. Returns whether the gate is new.
local function takeImage(keys, image, wrongVersion)
  local version = tonumber(redis.call('HGET', keys.state, 'version'))
  if not version or image.version >= version or version == wrongVersion then
    redis.call('HSET', keys.state, 'version', image.version, 'terms', image.terms, 'opensAt', image.opensAtMs, 'pushedAt', now)
  end
  if not version then
    keepAlive(keys, image.opensAtMs)
  end
  return not version
end
