-- The twin of draw.ts, which explains it. `nextWord` returns 53 random bits.
local WORD_RANGE = 2 ^ 53

-- `%` divides and multiplies back, which is not exact for words this large. `math.fmod` is.
local function uniform(count, nextWord)
  local limit = WORD_RANGE - math.fmod(WORD_RANGE, count)
  local word = nextWord()
  while word >= limit do
    word = nextWord()
  end
  return math.fmod(word, count)
end

local function draw(cents, shares, min, max, nextWord)
  if shares == 1 then
    return cents
  end
  local spread = math.min(cents - shares * min, shares * max - cents)
  local u = uniform(2 * spread + 1, nextWord)
  local v = uniform(shares, nextWord)
  return math.floor((cents - spread + u + v) / shares)
end
