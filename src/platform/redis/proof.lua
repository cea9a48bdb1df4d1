-- Shows that Redis runs a script like Qiang's others, takes a write, and lets this user run what they run.
--
-- KEYS: 1 a key to write
-- Returns the commands that the user may not run.

-- By their number of arguments, because Redis can crash when it is asked about a command with too few.
local COMMANDS = {
  [0] = 'TIME',
  [1] = 'DEL EXISTS GET HGETALL HLEN INCR LLEN LPOP PTTL SCARD SMEMBERS TYPE UNLINK XLEN',
  [2] = [[BZPOPMIN EXPIRE HDEL HEXISTS HGET HMGET LINDEX LPUSH PEXPIRE PEXPIREAT RPOPLPUSH RPUSH
          SADD SET SMISMEMBER SREM XDEL ZREM]],
  [3] = 'HINCRBY HMSET HSET LRANGE LREM LTRIM XRANGE XREVRANGE XTRIM ZADD ZRANGEBYSCORE',
  [4] = 'XADD',
}

local key, refused = KEYS[1], {}
local args = { key, key, key, key }
-- Some servers that are not Redis itself have no ACLs to ask about.
for count = 0, redis.acl_check_cmd and #COMMANDS or -1 do
  for command in COMMANDS[count]:gmatch('%S+') do
    -- A command that was renamed away is an error.
    local isKnown, isAllowed = pcall(redis.acl_check_cmd, command, unpack(args, 1, count))
    if not (isKnown and isAllowed) then
      refused[#refused + 1] = command
    end
  end
end
if #refused == 0 then
  redis.call('SET', key, 1, 'PX', 1000)
end
return refused
