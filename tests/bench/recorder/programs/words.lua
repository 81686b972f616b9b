-- Work for the Lua interpreter: calls, strings, sorting and tables.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
local words, counts = {}, {}
for i = 1, 400000 do words[i] = string.format("w%d-%s", i * 7919 % 10007, ("x"):rep(i % 5)) end
table.sort(words, function(a, b) return a < b end)
for word in table.concat(words, " "):gmatch("%w+") do counts[word] = (counts[word] or 0) + 1 end
print(fib(31), counts.x)
