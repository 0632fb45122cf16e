# Prints the results as one Markdown table for each suite. Needs results.awk.
function pad(text, width,    visible) {
    visible = text
    gsub(/µ/, "u", visible)
    return text sprintf("%" (width > length(visible) ? width - length(visible) : "") "s", "")
}

function start_table(name,    names, count, i, pass, rule) {
    count = split(programs[name], names, " ")
    shown[columns = 1] = "waitgroup"
    for (pass = 1; pass <= 3; pass++)
        for (i = 1; i <= count; i++)
            if (names[i] != "waitgroup" && pass == (is_ours(names[i]) ? 1 : is_peer(names[i]) ? 3 : 2))
                shown[++columns] = names[i]
    printf "\n| %s |", pad(name, 44)
    rule = "| " pad("---", 44) " |"
    for (i = 1; i <= columns; i++) {
        printf " %9s |", shown[i]
        rule = rule "      ---: |"
    }
    print " speed-up over |\n" rule " --- |"
}

function ratio(row, program) {
    return (row, program) in median ? ", " program " " rounded(speedup(row, program)) "x" : ""
}

END {
    for (row = 1; row <= rows; row++) {
        if (suite[row] != suite[row - 1])
            start_table(suite[row])
        printf "| %s |", pad(title[row] " (" unit[suite[row], title[row]] ")", 44)
        for (i = 1; i <= columns; i++)
            printf " %9s |", (row, shown[i]) in median ? rounded(median[row, shown[i]]) : ""
        print " " substr(ratio(row, best_peer(row, "go")) ratio(row, "go") ratio(row, "floor") \
                         ratio(row, "serial"), 3) " |"
    }
}
