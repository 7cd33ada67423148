source=$1 program=$4
shift 5
{ echo "$@"; cat "$source"; } >"$program"
