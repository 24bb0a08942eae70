package testcluster

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// stopWithParent runs its arguments until standard input closes. The kernel closes that pipe when this
// process ends, even by a panic or SIGKILL, so no server outlives its test.
const stopWithParent = `exec 3<&0
"$@" </dev/null 3<&- & server=$!
{ read -r _ <&3; kill -KILL $server; } & watcher=$!
wait $server
kill $watcher 2>/dev/null`

type process struct {
	name   string
	log    string
	stdin  io.Closer
	exited chan struct{}
}

func (c *Cluster) run(program string, args ...string) error {
	return c.Run(filepath.Base(program), program, args...)
}

// Log returns the path of the file that has the output of the process with a name.
func (c *Cluster) Log(name string) string { return c.path(name + ".log") }

// Run starts a process that ends with the cluster. If it exits before that, Eventually stops waiting.
func (c *Cluster) Run(name, program string, args ...string) error {
	p := &process{name: name, log: c.Log(name), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command("sh", append([]string{"-c", stopWithParent, "sh", program}, args...)...)
	command.Stdout, command.Stderr = log, log
	p.stdin, err = command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	go func() {
		_ = command.Wait() // the log says why
		close(p.exited)
	}()
	c.processes = append(c.processes, p)
	return nil
}

func (p *process) stop() {
	_ = p.stdin.Close()
	<-p.exited
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) logTail() string {
	log, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-2000):])
}
