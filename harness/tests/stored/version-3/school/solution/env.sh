[ "$SCHOOL" = yes ] && echo 8
