-- Gives a gate an image from MySQL, and makes the gate if it is missing.
--
-- ARGV: 1 the image as JSON, 2 a version that it replaces even if that is higher, or ''
-- Returns 1 if it made the gate.
-- @include gate.lua: keysOf, takeImage
return takeImage(keysOf(1), cjson.decode(ARGV[1]), tonumber(ARGV[2]))
