-- The gate's rules for a packet. claim-settlement.ts applies them again under the row lock.
-- @include ../gate/store/gate.lua: now
-- @include draw.lua: draw
local RECIPIENT_DIGITS = 12

local function listed(list, wanted)
  for _, each in ipairs(list or {}) do
    if each == wanted then
      return true
    end
  end
  return false
end

local function isRecipient(terms, userId)
  return not terms.recipients or terms.recipients:find(redis.sha1hex(userId):sub(1, RECIPIENT_DIGITS), 1, true)
end

-- A presplit packet's list has the cents that are left before each share. It serves only while it starts at this
-- remainder, since a share that was drawn from another would be unfair.
local function presplitShare(list, cents, shares)
  if redis.call('LLEN', list) == shares and tonumber(redis.call('LINDEX', list, 0)) == cents then
    redis.call('LPOP', list)
    return cents - (redis.call('LINDEX', list, 0) or 0)
  end
end

local function admit(gate, request, userId)
  local terms, ask = gate.terms, request.ask
  local cents, shares = terms.centsLeft - gate.deducted.cents, terms.sharesLeft - gate.deducted.shares
  if not isRecipient(terms, userId) or (terms.group and not listed(ask.groups, terms.group)) then
    return 'not_a_recipient'
  elseif terms.passphrase and ask.passphrase ~= terms.passphrase and ask.withInvisibles ~= terms.passphrase then
    return 'wrong_passphrase'
  elseif now < terms.startsAt then
    return 'not_started'
  elseif shares <= 0 then
    return terms.sharesLeft > 0 and 'contested' or 'sold_out'
  elseif now >= terms.endsAt then
    return 'ended'
  elseif terms.challenged and not ask.proved then
    return 'challenge_required'
  elseif gate.isFull then
    return 'try_again'
  end

  -- While a win is counted twice, the remainder may be one that cannot be. Settlement then draws again.
  local drawable = math.min(math.max(cents, shares * terms.min), shares * terms.max)
  local share = terms.presplit and presplitShare(gate.keys.shares, cents, shares)
    or draw(drawable, shares, terms.min, terms.max, gate.nextWord)
  ask.groups = terms.group and { terms.group } or nil
  return { grant = { share = share, cents = cents, shares = shares }, deducted = { cents = share, shares = 1 } }
end
