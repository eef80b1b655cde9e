# shellcheck shell=sh
# Stands in for Claude Code. While the file $SIDE/refusal exists, it prints that and fails. The file
# `stall` leaves it waiting for its model once. Otherwise it does what the scripted member would.
cat >/dev/null
echo "$EXEC_LEAD_ITEM $*" >>"$SIDE/starts"
echo '{"type": "system", "subtype": "init", "session_id": "first"}'
echo '{"type": "assistant", "message": {"id": "1"}}'
if rm "$SIDE/stall" 2>/dev/null; then
    echo '{"type": "user", "message": {"content": [{"type": "tool_result"}]}}'
    exec sleep 600
fi
if [ -e "$SIDE/refusal" ]; then
    cat "$SIDE/refusal"
    exit 1
fi
sh "$SIDE/member.sh"
echo '{"type": "result", "is_error": false, "total_cost_usd": 0.25}'
[ ! -e "$SIDE/hang" ] || sleep 600
