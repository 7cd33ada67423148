read -r got
[ "$got" -ge "$4" ] && exit 42
echo "$got" >"$3/nextpass.in"
exit 42
