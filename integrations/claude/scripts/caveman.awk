# Answers Claude Code's hooks where the tokcut program is not installed: the rules, the reminder,
# `/caveman LEVEL|off` and a few exact phrases. Plain POSIX awk, in the C locale.
#
# A mode is "off" or a level, and "" stands for none. The model only ever gets text from
# caveman.txt, never bytes from a prompt, a setting or a state file.

{ event = event $0 }

END {
    read_texts(ENVIRON["CAVEMAN_TEXTS"])
    folder = ENVIRON["CAVEMAN_STATE"]
    id = field(event, "session_id")
    if (folder != "" && id ~ /^[A-Za-z0-9_-]+$/) state_file = folder "/conversation-" id
    # Its first word is the user's switch, or "fork" while a fork has only its parent's rules.
    if (state_file != "" && (getline < state_file) > 0) state = $1
    close(state_file)
    default_mode = read_default_mode()
    mode = as_mode(state) != "" ? as_mode(state) : default_mode

    name = field(event, "hook_event_name")
    if (name == "SessionStart" && field(event, "agent_id") == "") {
        source = field(event, "source")
        if (source == "fork") new_state = "fork"
        else if (state != "fork" || source != "resume") context = mode == "off" ? "" : told("rules", "style")
        is_first_start = folder != "" && (getline < (folder "/introduced")) < 0
    } else if (name == "UserPromptSubmit") {
        context = answer(tolower(field(event, "prompt")))
    }

    if (context != "") {
        reply = "\"hookSpecificOutput\":{\"hookEventName\":" quoted(name)
        reply = reply ",\"additionalContext\":" quoted(context) "}"
    }
    if (is_first_start) {
        reply = reply (reply == "" ? "" : ",") "\"systemMessage\":" quoted(text["how to add compaction"])
    }
    if (reply != "") print "{" reply "}"
    if (new_state != "" && state_file != "") print new_state > state_file
    if (is_first_start) print "" > (folder "/introduced")
}

function answer(prompt,    word) {
    sub(/^ +/, "", prompt)
    sub(/([ .!]|\\[nr])+$/, "", prompt)
    if (prompt ~ /^(stop caveman|normal mode|talk normally|back to normal)($|[:.!])/) prompt = "/caveman off"
    if (prompt ~ /([,;.]| and) (please )?stop caveman$/) prompt = "/caveman off"
    if (prompt == "talk like caveman") prompt = "/caveman"
    if (prompt !~ /^\/(tokcut:)?caveman($|[ \\])/) {
        if (mode == "off" || state == "fork") return ""
        return told(prompt ~ /caveman|normal/ ? "doubt" : "reminder", "reminder")
    }
    sub(/\\.*/, "", prompt)
    split(prompt, word, " ")
    if (word[2] == "") word[2] = default_mode == "off" ? "full" : default_mode
    if ((new_state = as_mode(word[2])) == "") {
        return fill(text["status"], "mode", state == "fork" ? text["mode of parent"] : mode)
    }
    mode = new_state
    return mode == "off" ? text["off"] : told("rules", "style")
}

function told(template, style) {
    return fill(fill(text[template], "level", mode), "style", text[style " " mode])
}

function read_default_mode(    found, path, line) {
    if ((found = as_mode(ENVIRON["CAVEMAN_MODE"])) != "") return found
    if ((found = as_mode(ENVIRON["CAVEMAN_DEFAULT_MODE"])) != "") return found
    path = ENVIRON["XDG_CONFIG_HOME"]
    path = (path ~ /^\// ? path : ENVIRON["HOME"] "/.config") "/caveman/config.json"
    while (found == "" && (getline line < path) > 0) {
        if (line !~ /^[ \t]*\/[\/*]/) found = as_mode(field(line, "defaultMode"))
    }
    return found != "" ? found : "full"
}

function as_mode(word) {
    word = tolower(word)
    if (word == "wenyan") return "wenyan-full"
    return word ~ /^(off|(wenyan-)?(lite|full|ultra))$/ ? word : ""
}

function read_texts(path,    line, section) {
    while ((getline line < path) > 0) {
        if (line ~ /^\[/) section = substr(line, 2, length(line) - 2)
        else if (line != "") text[section] = text[section] (text[section] == "" ? "" : "\n") line
    }
}

function fill(template, key, value,    at) {
    at = index(template, "{" key "}")
    return at ? substr(template, 1, at - 1) value substr(template, at + length(key) + 2) : template
}

# A JSON string up to its first quote, with its escapes as they are. Inside a string every quote
# has a backslash before it, so a prompt cannot pose as a key.
function field(json, key) {
    if (!match(json, "\"" key "\"[ \t]*:[ \t]*\"")) return ""
    json = substr(json, RSTART + RLENGTH)
    return substr(json, 1, index(json, "\"") - 1)
}

# No text holds a backslash or a control character other than a line break.
function quoted(string) {
    gsub(/"/, "\\\\&", string)
    gsub(/\n/, "\\n", string)
    return "\"" string "\""
}
