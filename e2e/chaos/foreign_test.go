package chaos

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/internal/stored"
)

// Foreign things already have the names of squatted's stack and of crowded's ConfigMap, so neither object can become Ready.
var (
	squatted = slot{table, "squatted", 0}
	crowded  = slot{queue, "crowded", 0}
)

const (
	// takenName is the name of a foreign resource of each kind, which objects ask for too.
	takenName    = "taken"
	foreignValue = "someone else's"
	otherCluster = "other"
)

func configMapOf(s slot) string { return s.name() + "-" + strings.ToLower(s.kind) }

func (r *round) addForeign() {
	sdk := cloudformation.NewFromConfig(r.cloud.Config())
	create := func(name string, tags map[string]string) {
		input := &cloudformation.CreateStackInput{
			StackName: &name, TemplateBody: aws.String(`{"Resources": {"Resource": {"Type": "AWS::S3::Bucket"}}}`),
		}
		for tag, value := range tags {
			input.Tags = append(input.Tags, types.Tag{Key: &tag, Value: &value})
		}
		_, err := sdk.CreateStack(r.ctx, input)
		require.NoError(r.t, err)
	}
	twin := func(s slot) map[string]string {
		return map[string]string{
			v1alpha1.TagCluster: otherCluster, v1alpha1.TagNamespace: r.namespace, v1alpha1.TagKind: s.kind, v1alpha1.TagName: s.name(),
		}
	}
	create("payroll", nil)
	create(stored.StackName(harness.ClusterName, r.namespace, squatted.kind, squatted.name()), twin(squatted))
	for _, s := range r.slots[:len(r.slots)/cells] {
		create(stored.StackName(otherCluster, r.namespace, s.kind, s.name()), twin(s))
	}
	if r.number%4 == 3 {
		// These make the listing of stacks longer than one page.
		for i := range 80 {
			create(fmt.Sprint("filler-", i), nil)
		}
	}
	for _, kind := range []string{topic, queue, bucket, table, database} {
		_, err := r.cloud.Sim.AddResource(cfntest.Place{}, kinds[kind].awsType, fields{kinds[kind].awsName: takenName})
		require.NoError(r.t, err)
	}
	configMap := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: configMapOf(crowded)},
		Data:       map[string]string{"owner": foreignValue},
	}
	require.NoError(r.t, r.kube.Create(r.ctx, configMap))

	sim := r.cloud.Sim
	require.NoError(r.t, harness.Poll(r.ctx, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(sim.Stacks(), inProgress), nil
	}))
	sim.ResetCalls()
	r.foreign = foreign{
		stacks: sim.Stacks(), resources: sim.Resources(""), configMaps: map[string]map[string]string{configMap.Name: configMap.Data},
	}
}

// foreign is what existed before the operator first started.
type foreign struct {
	stacks     []cfntest.Stack
	resources  []cfntest.Resource
	configMaps map[string]map[string]string
}
