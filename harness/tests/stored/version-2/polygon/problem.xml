<problem>
<judging><testset name="tests"><time-limit>5000</time-limit><memory-limit>268435456</memory-limit><test-count>2</test-count>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test group="1" points="25"/><test group="2" points="75"/></tests></testset></judging>
<assets><checker><source path="check.sh"/></checker><solutions><solution tag="wrong-answer"><source path="twice.sh"/></solution></solutions></assets>
</problem>
