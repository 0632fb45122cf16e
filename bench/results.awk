# Reads results.tsv (suite, title, unit, program, median) for table.awk and chart.awk.
BEGIN { FS = "\t" }

!(($1, $2) in unit) { rows++; suite[rows] = $1; title[rows] = $2; unit[$1, $2] = $3 }
!(($1, $4) in column) { column[$1, $4]; programs[$1] = programs[$1] " " $4 }
{ median[rows, $4] = $5 + 0 }

# waitgroup is the shared library; static and drop-in are the same code, linked in other ways.
function is_ours(program) { return program ~ /^(waitgroup|static|drop-in|errgroup|limit-[0-9]+)$/ }

# Floors and baselines are shown, but they are not peers.
function is_peer(program) { return !is_ours(program) && program !~ /^(floor|call|serial|core)$/ }

# The fastest peer of a row other than `except`, or "" if it has none.
function best_peer(row, except,    names, count, i, best) {
    count = split(programs[suite[row]], names, " ")
    for (i = 1; i <= count; i++)
        if (is_peer(names[i]) && names[i] != except && (row, names[i]) in median)
            if (best == "" || median[row, names[i]] < median[row, best])
                best = names[i]
    return best
}

# How many times faster than `program` the shared library is.
function speedup(row, program) { return median[row, program] / median[row, "waitgroup"] }

function rounded(value) { return sprintf(value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%.0f", value) }
