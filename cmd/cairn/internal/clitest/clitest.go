// Package clitest holds what the commands' tests share: golden files, and a cluster whose objects are all deployed.
package clitest

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/bundle"
	"github.com/cairn-operator/cairn/cmd/cairn/internal/manifest"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/reference"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Golden compares text with a file in testdata.
func Golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err, "run the test with -update to write it")
	assert.Equal(t, string(want), got)
}

// Samples returns every manifest under config/samples as one stream.
func Samples(t *testing.T) string {
	t.Helper()
	files, err := manifest.ReadFiles([]string{"../../../../config/samples"}, nil)
	require.NoError(t, err)
	var stream strings.Builder
	for _, file := range files {
		stream.WriteString("\n---\n" + string(file.Text))
	}
	return stream.String()
}

// Place is where the objects of Deploy live.
var Place = templates.Place{AccountID: "123456789012", Region: "eu-west-1", Partition: "aws"}

// Read reads manifests into the namespace shop of the cluster demo.
func Read(t *testing.T, manifests string, around resolve.World) *bundle.Bundle {
	t.Helper()
	documents, err := manifest.Parse(manifest.File{Name: "input.yaml", Text: []byte(manifests)})
	require.NoError(t, err)
	return bundle.Read(documents, bundle.Options{Cluster: "demo", DefaultNamespace: "shop", Around: around})
}

// Load reads manifests and checks them.
func Load(t *testing.T, manifests string, around resolve.World) (*bundle.Bundle, error) {
	t.Helper()
	input := Read(t, manifests, around)
	return input, input.Check()
}

// Cluster holds the objects of some manifests and no others. Any other Account, Namespace or ConfigMap may not be read.
type Cluster struct {
	resolve.World
	Input *bundle.Bundle
}

// Object implements resolve.World.
func (c *Cluster) Object(id resolve.ID) (*v1alpha1.Resource, error) {
	if object := c.Input.Object(id); object != nil {
		return object.Resource, nil
	}
	return nil, nil
}

// Pending implements resolve.World.
func (c *Cluster) Pending(string, reference.Reference) bool { return false }

// All lists the objects in the order of the manifests.
func (c *Cluster) All() []*v1alpha1.Resource {
	var all []*v1alpha1.Resource
	for _, object := range c.Input.Objects {
		all = append(all, object.Resource)
	}
	return all
}

// Deploy loads manifests, and gives each object the status of a Ready one.
func Deploy(t *testing.T, manifests string) *Cluster {
	t.Helper()
	loaded, err := Load(t, manifests, nil)
	require.NoError(t, err)
	world := loaded.World()
	for _, o := range loaded.Objects {
		name := o.StackName
		namespace, _ := world.Namespace(o.Namespace)
		stack := &v1alpha1.StackStatus{
			ID: "arn:aws:cloudformation:eu-west-1:123456789012:stack/" + name, Name: name,
			Account: resolve.AccountName(o.Resource, namespace), AccountID: Place.AccountID, Region: cmp.Or(o.Spec.Region, Place.Region),
			References: world.Dependencies(resolve.IDOf(o.Resource)), DefaultDeletionPolicy: o.Rendered.DefaultDeletionPolicy,
		}
		outputs := map[string]string{}
		for _, key := range append(o.Rendered.ServiceOutputs(), o.Rendered.Outputs...) {
			outputs[key] = o.Name + "-" + key
			if strings.HasSuffix(key, "Port") {
				outputs[key] = "5432"
			} else if key == "queueArn" {
				outputs[key] = "arn:aws:sqs:eu-west-1:123456789012:" + o.Name
			}
		}
		for key, value := range o.Rendered.Offered() {
			outputs[key] = cmp.Or(value, o.Name+"-"+key)
		}
		outputs["arn"] = "arn:aws:test:eu-west-1:123456789012:" + o.Name
		if strings.HasPrefix(o.Kind, "MSK") {
			// A grant takes this one apart.
			outputs["arn"] = "arn:aws:kafka:eu-west-1:123456789012:cluster/" + o.Name + "/1"
		}
		outputs["region"], outputs["accountId"] = stack.Region, stack.AccountID
		o.Status = v1alpha1.ResourceStatus{Stack: stack, Outputs: outputs, Conditions: []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonAvailable},
		}}
		if o.Spec.Observe != nil {
			o.Status.Stack, o.Status.Observed = nil, &v1alpha1.Observed{Identifier: outputs["id"]}
		}
	}
	return &Cluster{World: world, Input: loaded}
}
