package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"leastwise/internal/test/testcluster"
)

// liveScale makes 10,000 pods.
const liveScale = 2.0 / 3

// live audits a cluster's files, and a real API server that holds the same objects.
func (b *bench) live(ctx context.Context) error {
	folder, _, err := b.cluster(liveScale)
	if err != nil {
		return err
	}
	cluster, err := testcluster.Launch(ctx, testcluster.Options{AuditLog: true})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	if err := create(ctx, cluster, folder); err != nil {
		return err
	}
	before, err := countRequests(cluster.AuditLog)
	if err != nil {
		return err
	}
	label := fmt.Sprintf("audit, %d pods", scaled(namespacesPerScale, liveScale)*accountsEach*replicas)
	fromServer, err := b.findings(ctx, label+" on an API server", "--kubeconfig", cluster.AdminKubeconfig)
	if err != nil {
		return err
	}
	after, err := countRequests(cluster.AuditLog)
	if err != nil {
		return err
	}
	fromFiles, err := b.findings(ctx, label+" in files", "-f", folder)
	if err != nil {
		return err
	}
	fmt.Printf("  requests to the API server: %d\n", after-before)
	b.reportGoal(len(fromFiles) > 0 && slices.Equal(fromServer, fromFiles),
		"the same findings: %d from the server, %d from the files", len(fromServer), len(fromFiles))
	return nil
}

func create(ctx context.Context, cluster *testcluster.Cluster, folder string) error {
	const concurrentRequests = 32
	client, err := dynamic.NewForConfig(cluster.Admin)
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		requests, ctx := errgroup.WithContext(ctx)
		requests.SetLimit(concurrentRequests)
		err := eachItem(folder, kind.resource, func(object unstructured.Unstructured) error {
			object.SetUID("")
			object.SetResourceVersion("")
			resource := client.Resource(object.GroupVersionKind().GroupVersion().WithResource(kind.resource)).Namespace(object.GetNamespace())
			requests.Go(func() error {
				// The server has cluster-admin already.
				if _, err := resource.Create(ctx, &object, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
					return err
				}
				return nil
			})
			return nil
		})
		if err := errors.Join(err, requests.Wait()); err != nil {
			return err
		}
	}
	return nil
}

// countRequests counts those of the administrator in an audit log.
func countRequests(log string) (int, error) {
	file, err := os.Open(log)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	count, lines := 0, bufio.NewScanner(file)
	for lines.Scan() {
		if bytes.Contains(lines.Bytes(), []byte(`"stage":"RequestReceived"`)) && bytes.Contains(lines.Bytes(), []byte(`"username":"admin"`)) {
			count++
		}
	}
	return count, lines.Err()
}

// findings measures an audit and returns its findings, sorted and without their positions.
func (b *bench) findings(ctx context.Context, label string, input ...string) ([]string, error) {
	output, err := os.CreateTemp(b.scratch, "findings")
	if err != nil {
		return nil, err
	}
	defer output.Close()
	c := b.ours(label, append([]string{"audit", "-o", "json"}, input...)...)
	c.stdout, c.once = output, true
	if _, err := b.measure(ctx, c); err != nil {
		return nil, err
	}
	if _, err := output.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	var document struct {
		Findings []struct{ Rule, Severity, Subject, Cause string }
	}
	if err := json.NewDecoder(output).Decode(&document); err != nil {
		return nil, err
	}
	var findings []string
	for _, finding := range document.Findings {
		findings = append(findings, fmt.Sprint(finding))
	}
	slices.Sort(findings)
	return findings, nil
}
