-- The gate's rules for a sale. purchase-settlement.ts applies them again under the row lock.
-- gate/admission/admit.lua calls `admit` for each entry. A returned code is a refusal. Otherwise it deducts the
-- units and appends the entry to the journal, in this same atomic script.
-- A user who has tried before comes with their `standing` in MySQL, as purchase-rules.ts has it.
-- @include ../gate/store/gate.lua: now
local NEWCOMER = { paidUnits = 0, isWithinQuota = true }

-- Stock is loaded ahead and counted by the clock, so a release opens on its millisecond with no job.
local function availableIn(terms)
  local available = -terms.gone
  for _, release in ipairs(terms.releases) do
    if release.at <= now then
      available = available + release.quantity
    end
  end
  return terms.waitedFor and 0 or available
end

-- Those of a user's groups that the terms name, as a list and as a set.
local function groupsOf(ask, terms)
  local list, has = {}, {}
  for _, group in ipairs(ask.groups or list) do
    if not has[group] and (group == terms.group or (terms.early and group == terms.early.group)) then
      list[#list + 1], has[group] = group, true
    end
  end
  return list, has
end

-- A request's refusal or its admission, apart from what other entries have taken.
local function judge(terms, request, available)
  local ask, standing = request.ask, request.standing or NEWCOMER
  local groups, has = groupsOf(ask, terms)
  local startsAt = terms.early and has[terms.early.group] and terms.early.at or terms.startsAt
  if now < terms.visibleAt then
    return 'not_found'
  elseif terms.room and ask.room ~= terms.room then
    return 'pass_required'
  elseif terms.group and not has[terms.group] then
    return 'not_eligible'
  elseif now < startsAt and not terms.closed then
    return 'not_started'
  elseif now >= terms.endsAt or terms.closed then
    return 'ended'
  elseif terms.paused then
    return 'paused'
  elseif ask.expectedPrice and ask.expectedPrice ~= terms.price then
    return 'price_changed'
  elseif terms.price == 0 and not terms.hasDelivery and terms.perUserLimit > 1 and not request.hasKey then
    return 'idempotency_key_required'
  elseif standing.hasLapsedTooOften then
    return 'too_many_attempts'
  elseif ask.quantity + standing.paidUnits > terms.perUserLimit then
    return 'limit_reached'
  elseif ask.quantity > available then
    return 'sold_out'
  end
  ask.groups = groups[1] and groups or nil
  return { grant = { price = terms.price, version = terms.version }, deducted = { units = ask.quantity } }
end

local judged, available = {}, nil

local function admit(gate, request)
  available = available or availableIn(gate.terms)
  judged[request] = judged[request] or judge(gate.terms, request, available)
  if type(judged[request]) == 'string' then
    return judged[request]
  elseif request.ask.quantity > available - gate.deducted.units then
    return 'contested'
  elseif gate.terms.challenged and not request.ask.proved then
    return 'challenge_required'
  elseif not (request.standing or NEWCOMER).isWithinQuota then -- last, since the gate does not know it of a newcomer
    return 'limit_reached'
  end
  return gate.isFull and 'try_again' or judged[request]
end
