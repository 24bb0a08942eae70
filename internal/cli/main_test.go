package cli

import "testing"

func TestMain(m *testing.M) {
	// klog's logger may not be set while it is in use, and here test clusters use it beside the commands.
	silenceClientGo()
	m.Run()
}
