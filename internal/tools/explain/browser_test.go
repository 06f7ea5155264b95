//go:build unix

package explain

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
)

func TestPageInBrowser(t *testing.T) {
	const hostile = `</script></title></pre><script>window.ran = 1</script><img src=x onerror='window.ran = 1'><!-- &lt; %s`
	source := strings.Replace(block(t), "The second layer.", hostile+`"`, 1)
	source = strings.Replace(source, "@main", `@"`+hostile+`"`, 1)
	const name = `"><img src=x onerror="window.ran = 1">.mlir`
	page, err := pageOf(t, name, source)
	require.NoError(t, err)
	b := openPage(t, page)

	assert.Equal(t, "undefined 1 0", b.eval(`[typeof window.ran, document.scripts.length, document.images.length].join(" ")`))
	assert.Equal(t, name+" @"+hostile, b.texts("h1"))
	assert.Equal(t, source, b.texts("#lines > div")+"\n")

	const litLines = `[...document.querySelectorAll("#lines > .lit")].map(line => line.dataset.n).join(" ")`
	assert.Equal(t, "8 9 10 11 12 13 14 15 16", b.eval(litLines))
	b.click("#graph .box:nth-of-type(2)")
	assert.Equal(t, "19 20 21", b.eval(litLines))
	assert.Regexp(t, `^Step 1 \S+$`, b.texts(".step h2"))
	assert.Contains(t, b.texts(".schedule"), "512 (reduced)")
	assert.Regexp(t, `continue: %\d+ → %\d+`, b.texts("#detail .diagram"))
	assert.NotEqual(t, b.style("#lines > .lit", "background-color"), b.style("#lines > div", "background-color"))

	b.click(`#lines [data-n="23"]`)
	assert.Regexp(t, `^Step 2 `, b.texts(".step h2"))

	b.click(`nav [href="#passes"]`)
	b.await(`location.hash == "#passes" && !document.getElementById("passes-view").hidden`)
	assert.Empty(t, b.texts("pre"))
	b.click("summary")
	assert.Contains(t, b.texts("pre"), hostile)

	b.click(`nav [href="#memory"]`)
	b.await(`!document.getElementById("memory-view").hidden`)
	b.click(`.arena [href="#step-1"] rect`)
	b.await(litLines + ` == "19 20 21"`)

	light := b.style("body", "background-color")
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}}, nil)
	assert.NotEqual(t, light, b.style("body", "background-color"))
	assert.Empty(t, b.faults)
}

type object = map[string]any

// browser drives one tab of Chromium by the DevTools protocol, over pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	calls    int
	// faults are the page's exceptions and logged errors, such as a refused request.
	faults []string
}

func openPage(t *testing.T, page []byte) *browser {
	dir := t.TempDir()
	path := filepath.Join(dir, "page.html")
	require.NoError(t, os.WriteFile(path, page, 0o600))
	// The sandbox cannot start as root, nor in most containers.
	cmd := exec.Command(spvtest.Tool(t, "chromium-headless-shell"), "--no-sandbox", "--disable-gpu",
		"--remote-debugging-pipe", "--window-size=1400,900", "--user-data-dir="+dir)
	in, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, out, err := os.Pipe()
	require.NoError(t, err)
	cmd.ExtraFiles = []*os.File{in, out}
	require.NoError(t, cmd.Start())
	require.NoError(t, errors.Join(in.Close(), out.Close(), replies.SetDeadline(time.Now().Add(3*time.Minute))))
	t.Cleanup(func() {
		// Chromium ends when its pipe is closed.
		assert.NoError(t, errors.Join(commands.Close(), replies.Close()))
		defer time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Runtime.enable", object{}, nil)
	b.call("Log.enable", object{}, nil)
	b.call("Page.navigate", object{"url": "file://" + path}, nil)
	b.await(`location.protocol == "file:" && document.readyState == "complete"`)
	return b
}

func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.calls++
	command := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	text, err := json.Marshal(command)
	require.NoError(b.t, err)
	_, err = b.commands.Write(append(text, 0))
	require.NoError(b.t, err)
	for {
		text, err := b.replies.ReadBytes(0)
		require.NoError(b.t, err)
		reply := struct {
			ID            int
			Method        string
			Result, Error any
		}{Result: result}
		require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &reply))
		if reply.Method == "Runtime.exceptionThrown" || reply.Method == "Log.entryAdded" {
			b.faults = append(b.faults, string(text))
		}
		if reply.ID == b.calls {
			require.Nil(b.t, reply.Error, method)
			return
		}
	}
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails any
	}
	b.call("Runtime.evaluate", object{"expression": expression}, &reply)
	require.Nil(b.t, reply.ExceptionDetails, expression)
	return fmt.Sprint(reply.Result.Value)
}

func (b *browser) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); b.eval(condition) != "true"; time.Sleep(20 * time.Millisecond) {
		require.True(b.t, time.Now().Before(deadline), "never true: %s", condition)
	}
}

// texts returns the text of each visible element that a selector finds, on a line of its own.
func (b *browser) texts(selector string) string {
	return b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join("\n")`, selector))
}

func (b *browser) style(selector, property string) string {
	return b.eval(fmt.Sprintf(`getComputedStyle(document.querySelector(%q)).getPropertyValue(%q)`, selector, property))
}

// click presses the mouse on the middle of an element, so it misses one that is covered.
func (b *browser) click(selector string) {
	b.t.Helper()
	var x, y float64
	_, err := fmt.Sscan(b.eval(fmt.Sprintf(`{
		const element = document.querySelector(%q);
		element.scrollIntoView({block: "nearest"});
		const box = element.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2].join(" ");
	}`, selector)), &x, &y)
	require.NoError(b.t, err)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", object{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}
