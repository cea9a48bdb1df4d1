-- The gate's rules for a lucky tap. tap-settlement.ts applies them again under the row lock, and draws the win.
-- A user who has won before comes with `standing.wins`, their count in MySQL.
-- @include ../gate/store/gate.lua: now

local function freeNow(terms, round)
  local elapsed = (now - round.startsAt) / (round.endsAt - round.startsAt)
  return terms.even and math.min(math.floor(round.wins * elapsed) + 1, round.wins) or round.wins
end

local function admit(gate, request, userId)
  local terms, misses = gate.terms, gate.keys.misses
  local round = terms.rounds[request.ask.round]
  if round and now >= round.endsAt then
    return 'ended'
  elseif not round or now < round.startsAt then
    return 'not_started'
  elseif terms.paused then
    return 'paused'
  elseif request.ask.isBarred then
    return 'not_eligible'
  end

  -- A digest, because an erasure cannot find a user who has only missed.
  local tap = redis.sha1hex(request.part .. userId)
  local ofRound, ofUser = 'round:' .. request.ask.round, 'user:' .. userId
  local ownWins = request.standing and request.standing.wins or 0
  if redis.call('SMISMEMBER', misses, tap)[1] == 1 then
    return 'sold_out'
  elseif round.won + gate.deducted[ofRound] >= freeNow(terms, round) or ownWins >= terms.winsPerUser then
    -- Otherwise a bot would send this tap again until a win came free.
    redis.call('SADD', misses, tap)
    redis.call('PEXPIREAT', misses, round.endsAt)
    return 'sold_out'
  elseif ownWins + gate.deducted[ofUser] >= terms.winsPerUser then
    return 'contested'
  elseif gate.isFull then
    return 'try_again'
  end
  return { deducted = { [ofRound] = 1, [ofUser] = 1 } }
end
