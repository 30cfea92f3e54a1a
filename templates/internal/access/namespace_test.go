package access_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/templates"
	"github.com/cairn-operator/cairn/templates/internal/fixture"
)

func TestAnAuthorIsWarnedWhereAnInstanceChoosesTheNamespace(t *testing.T) {
	const parameters = "Parameters: {Ns: {Type: String, Default: shop}, Sa: {Type: String, Default: app}}\n" +
		"Conditions: {On: !Equals [a, a]}\nResources:\n  It: "
	association := func(namespace string) string {
		return "{Type: AWS::EKS::PodIdentityAssociation, Properties: {ServiceAccount: !Ref Sa, Namespace: " + namespace + "}}"
	}
	role := func(trust string) string {
		return "{Type: AWS::IAM::Role, Properties: {AssumeRolePolicyDocument: " + trust + "}}"
	}
	condition := func(key, value string) string {
		return role("{Statement: [{Condition: {StringEquals: {'" + key + "': " + value + ", other: !Ref Sa}}}]}")
	}
	warns := func(resource, settings string) bool {
		blueprint, err := fixture.TryBlueprint(t, parameters+resource, settings)
		require.NoError(t, err, resource)
		return slices.ContainsFunc(templates.BlueprintWarnings(blueprint, ""), func(w templates.Warning) bool {
			return strings.Contains(w.Message, "{Ns: $(cairn:namespace)}") && w.Line == 4 || strings.Contains(w.Message, "parameter Sa")
		})
	}
	for _, resource := range []string{
		association("!Ref Ns"),
		association("!Sub 'team-${Ns}'"),
		association("!If [On, shop, !Select [0, !Split ['-', !Ref Ns]]]"),
		condition("aws:RequestTag/kubernetes-namespace", "!Ref Ns"),
		condition("aws:RequestTag/kubernetes-namespace", "[shop, !Ref Ns]"),
		condition("issuer:sub", "!Ref Ns"),
		condition("issuer:sub", "!Sub 'system:serviceaccount:${Ns}:${Sa}'"),
		condition("issuer:sub", "!Sub ['system:serviceaccount:${Where}:app', {Where: !Ref Ns}]"),
		condition("issuer:sub", "!Join [':', [system, serviceaccount, !Ref Ns, !Ref Sa]]"),
		role(`!Sub '{"Statement": [{"Condition": {"StringEquals": {"issuer:sub": "system:serviceaccount:${Ns}:${Sa}"}}}]}'`),
	} {
		assert.True(t, warns(resource, ""), resource)
		assert.True(t, warns(resource, "values: {Ns: $(cairn:name)}"), "an instance chooses its name: %s", resource)
		assert.False(t, warns(resource, "values: {Ns: $(cairn:namespace)}"), resource)
		assert.False(t, warns(resource, "values: {Ns: shop}"), resource)
	}
}

// sampleService is the sample's instance in the namespace shop, under an Account with no guard on associations.
func sampleService(t *testing.T, spec string) fixture.Subject {
	t.Helper()
	text, err := os.ReadFile("../../../config/samples/blueprints/service.yaml")
	require.NoError(t, err)
	documents := strings.Split(string(text), "\n---\n")
	var blueprint v1alpha1.Blueprint
	var account v1alpha1.Account
	require.NoError(t, yaml.UnmarshalStrict([]byte(documents[0]), &blueprint))
	require.NoError(t, yaml.UnmarshalStrict([]byte(documents[1]), &account))
	s := fixture.Given(t, "Service", spec)
	s.Blueprint, err = templates.ParseBlueprint(blueprint.Spec)
	require.NoError(t, err)
	s.Account, account.Spec.Allow.UnboundedIAM = &account.Spec, true
	var values []string
	for key, value := range account.Spec.Values {
		values = append(values, "$(cairn:values."+key+")", value, "$(split:cairn:values."+key+")", value)
	}
	return s.Where(values...)
}

func TestATenantCannotBindAServicesRoleToAnotherNamespace(t *testing.T) {
	plain := sampleService(t, "")
	assert.Empty(t, templates.BlueprintWarnings(plain.Blueprint, ""))
	staysHome := func(s fixture.Subject) {
		t.Helper()
		d := s.Deploy()
		stack := &iamStack{Deployment: d, document: fixture.PartOf(t, d.Template).(fixture.Fields)}
		assert.Equal(t, fixture.Fields{"ClusterName": "prod", "Namespace": "shop", "ServiceAccount": s.Object.Name, "RoleArn": "<Role.Arn>"},
			stack.at("Resources.Pods.Properties"))
		trust := stack.statements("Resources.Role.Properties.AssumeRolePolicyDocument")
		require.Len(t, trust, 1)
		assert.Equal(t, fixture.Fields{"StringEquals": fixture.Fields{
			"aws:RequestTag/eks-cluster-name": "prod", "aws:RequestTag/kubernetes-namespace": "shop",
			"aws:RequestTag/kubernetes-service-account": s.Object.Name,
		}}, trust[0]["Condition"])
	}
	staysHome(plain)

	for spec, field := range map[string]string{
		"properties: {namespace: other}":                                  "spec.properties.namespace",
		"properties: {Namespace: other}":                                  "spec.properties.Namespace",
		"properties: {namespace: $(ConfigMap/mine/namespace)}":            "spec.properties.namespace",
		"properties: {serviceAccount: 'other:app'}":                       "spec.properties.serviceAccount",
		"properties: {cluster: other}":                                    "spec.properties.cluster",
		"properties: {databaseSize: {Ref: Namespace}}":                    "spec.properties.databaseSize",
		"properties: {databaseSize: '{{resolve:ssm:/other}}'}":            "spec.properties.databaseSize",
		"overrides: {Namespace: other}":                                   "spec.overrides",
		"parameters: {Namespace: other}":                                  "spec.parameters",
		"template: 'Resources: {}'":                                       "spec.template",
		"assumedBy: {serviceAccount: other}":                              "spec.assumedBy",
		"grants: [{kind: S3Bucket, arn: 'arn:aws:s3:::x', access: read}]": "spec.grants",
	} {
		_, err := sampleService(t, spec).Try()
		assert.ErrorContains(t, err, field, spec)
	}

	for _, spec := range []string{
		"tags: {kubernetes-namespace: other, Namespace: other, cairn.dev/namespace: other}",
		"sharedWith: ['*']",
		"kustomize: {prefix: or, suffix: ers}",
		"outputs: {configMap: {name: other, data: {NAMESPACE: other}}}",
	} {
		staysHome(sampleService(t, spec))
	}
	fromConfigMap := sampleService(t, "properties: {databaseSize: $(ConfigMap/mine/size)}")
	_, err := fromConfigMap.Where("$(ConfigMap/mine/size)", "small,other",
		"$(cairn:values.eksCluster)", "prod", "$(cairn:values.vpc)", "vpc-1",
		"$(split:cairn:values.subnets)", "subnet-1", "$(cairn:values.podSecurityGroup)", "sg-1").Try()
	assert.ErrorContains(t, err, "spec.properties.databaseSize")

	// The API server takes only the first two of these. A file may hold any.
	named := func(name string) fixture.Subject {
		s := sampleService(t, "")
		s.Object.Name = name
		return s
	}
	staysHome(named("other.app"))
	staysHome(named("default"))
	for _, name := range []string{"other:app", "other/app", "*", "a,b", `a"b`, "${Namespace}", "$(cairn:cluster)", "{{resolve:ssm:x}}"} {
		_, err := named(name).Try()
		assert.ErrorContains(t, err, "blueprint.serviceAccount", name)
	}
}

func TestABlueprintsServiceAccountIsEachInstancesOwn(t *testing.T) {
	renamed := fixture.InstanceOf(t, widgetTemplate, "serviceAccount: $(cairn:name)-app", "kustomize: {suffix: ers}")
	rendered, err := templates.Render(renamed.Input)
	require.NoError(t, err)
	assert.Equal(t, "orders-app", rendered.Publication.ServiceAccount.Name, "as the template would spell it")
	for name, words := range map[string]string{"app": "put $(cairn:name) in it", "$(cairn:name)_app": "RFC 1123"} {
		_, err := fixture.TryBlueprint(t, widgetTemplate, "serviceAccount: "+name)
		fixture.ProblemAt(t, err, "spec.serviceAccount", words)
	}
}
