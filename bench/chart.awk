# Draws the README's chart: the speed-up over the fastest peer, Go included, on a log scale.
# Needs results.awk.
function x_of(ratio) { return zero + log(ratio) / log(2) * per_doubling }

END {
    zero = 470; per_doubling = 48; top = 44; step = 19
    for (row = 1; row <= rows; row++)
        if (best_peer(row, "") != "")
            drawn[++count] = row
    bottom = top + count * step

    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"820\" height=\"%d\" ", bottom + 28
    print "font-family=\"sans-serif\" font-size=\"12\">"
    print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    print "<text x=\"410\" y=\"22\" text-anchor=\"middle\" font-size=\"14\">" \
          "Speed against the fastest peer (left of 1x, the peer wins)</text>"
    for (tick = 1 / 16; tick <= 16; tick *= 2) {
        printf "<path d=\"M%.0f %d V%d\" stroke=\"%s\"/>\n", x_of(tick), top - 6, bottom, tick == 1 ? "#444" : "#ddd"
        printf "<text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", x_of(tick), bottom + 16,
               tick < 1 ? "1/" 1 / tick : tick "x"
    }
    for (i = 1; i <= count; i++) {
        row = drawn[i]; peer = best_peer(row, ""); ratio = speedup(row, peer)
        y = top + (i - 1) * step
        x = x_of(ratio < 1 / 16 ? 1 / 16 : ratio > 24 ? 24 : ratio)
        printf "<text x=\"268\" y=\"%d\" text-anchor=\"end\">%s%s</text>\n", y + 11,
               suite[row] == "wide" ? "wide " : "", title[row]
        printf "<rect x=\"%.0f\" y=\"%d\" width=\"%.0f\" height=\"13\" fill=\"%s\"/>\n",
               x < zero ? x : zero, y, x < zero ? zero - x : x - zero, ratio < 1 ? "#c8702a" : "#2a6fb0"
        printf "<text x=\"%.0f\" y=\"%d\">%sx %s</text>\n", (x < zero ? zero : x) + 5, y + 11, rounded(ratio), peer
    }
    print "</svg>"
}
