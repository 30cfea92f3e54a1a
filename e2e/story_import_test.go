package e2e

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
	"github.com/cairn-operator/cairn/internal/diff"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/simtypes"
	"github.com/cairn-operator/cairn/internal/stored"
)

func TestEveryDefaultKindIsImportedAndAdoptedWithNoChange(t *testing.T) {
	var kinds []string
	for _, kind := range services.Kinds(func(own *services.Type) bool { return own.Default }) {
		entry, _ := catalog.Find(kind)
		if !services.ElsewhereOf(entry.Type).NoImport {
			kinds = append(kinds, kind)
		}
	}
	e, made := importMakeElsewhere(t, kinds)
	pool, err := cfn.NewPool(t.Context(), cfn.Options{AWS: new(e.Cloud.Config())})
	require.NoError(t, err)
	aws, err := pool.Connect(t.Context(), cfn.Credentials{}, "")
	require.NoError(t, err)

	objects := importAll(t, e, made)
	assert.Equal(t, len(made), len(objects))
	require.Zero(t, e.Cloud.Sim.Writes())
	read := func(o *unstructured.Unstructured) live.Model {
		awsType, identifier := importIdentifier(o)
		resource, err := aws.In(importField(o, "region").(string)).ReadResource(t.Context(), awsType.Type, identifier)
		require.NoError(t, err)
		if awsType.Type == services.TypeSecret {
			resource.Properties["SecretString"], _ = e.Cloud.Sim.Secret(cfntest.Place{}, identifier)
			require.NotEmpty(t, resource.Properties["SecretString"], identifier)
		}
		return importWithoutOwnTags(resource.Properties).(map[string]any)
	}
	before, missing, manifests := map[*unstructured.Unstructured]live.Model{}, slices.Clone(kinds), ""
	for _, o := range objects {
		before[o] = read(o)
		missing = slices.DeleteFunc(missing, func(kind string) bool { return kind == o.GetKind() })
		manifests += importSecret(t, o, before[o])
		importFillIn(t, o, made)
		manifests += "---\n" + harness.JSON(t, o.Object) + "\n"
	}
	require.Empty(t, missing, "no sample has these kinds")
	assert.Greater(t, strings.Count(manifests, "/arn)")+strings.Count(manifests, "/id)"), len(kinds), "references")

	e.Apply(manifests, "--server-side")
	stuck := importWaitForAll(t, e, objects)
	for name, why := range stuck {
		assert.Fail(t, name+" is not Ready", why)
	}
	for _, o := range objects {
		assert.Equal(t, before[o], read(o), "%s/%s", o.GetKind(), o.GetName())
	}
	imports := 0
	for _, entry := range e.Cloud.Sim.Journal() {
		if entry.LogicalID != stored.PlaceholderResource {
			assert.Contains(t, []cfntest.Event{cfntest.Imported, cfntest.Updated}, entry.Event, entry)
		}
		if entry.Event == cfntest.Imported {
			imports++
		}
	}
	assert.Equal(t, len(made), imports)
	assert.Empty(t, e.Operator.LoggedErrors())
	t.Logf("%d resources of %d kinds", len(made), len(kinds))

	e.CreateAccount("bounded", `{permissionsBoundary: "arn:aws:iam::123456789012:policy/limit", allow: {adopt: true, unboundedIAM: true}}`)
	for name, path := range map[string]string{"outside": "/", "unbounded": v1alpha1.DefaultRolePath} {
		_, err := e.Cloud.Sim.AddResource(cfntest.Place{}, services.TypeRole, map[string]any{
			"RoleName": name, "Path": path, "AssumeRolePolicyDocument": map[string]any{"Statement": []any{map[string]any{
				"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": map[string]any{"Service": "ec2.amazonaws.com"},
			}}},
		})
		require.NoError(t, err)
	}
	roles, err := e.Cairn("import", "--kind", "IAMRole", "--id", "outside", "--id", "unbounded", "--account", "bounded",
		"--region", harness.Region)
	require.NoError(t, err)
	e.Apply(roles)
	e.WaitReason("IAMRole", "outside", v1alpha1.ReasonNotAllowed, "rolePath")
	e.WaitReason("IAMRole", "unbounded", v1alpha1.ReasonAwaitingApproval, "permissionsBoundary")
}

// importWaitForAll waits until every object is Ready, is stalled, or waits for one that is. It returns what the stalled ones say.
func importWaitForAll(t *testing.T, e *harness.Env, objects []*unstructured.Unstructured) (stuck map[string]string) {
	stuck = map[string]string{}
	ready := map[string]bool{}
	reference := regexp.MustCompile(`\$\((\w+/[^/]+)/`)
	var isReady func(o *unstructured.Unstructured) bool
	byName := map[string]*unstructured.Unstructured{}
	isReady = func(o *unstructured.Unstructured) bool {
		name := o.GetKind() + "/" + o.GetName()
		if is, known := ready[name]; known {
			return is
		}
		for _, match := range reference.FindAllStringSubmatch(harness.JSON(t, o.Object), -1) {
			if referent := byName[match[1]]; referent != nil && !isReady(referent) {
				return false
			}
		}
		if o.GetKind() == "LambdaFunction" {
			// Nothing can show that the spec's code is the function's.
			for _, line := range e.Approve(o.GetKind(), o.GetName()).Changes[0].Properties {
				assert.True(t, diff.IsOverwritten(line.Name), line)
			}
			e.WaitReady(o.GetKind(), o.GetName())
		}
		object := e.Wait(o.GetKind(), o.GetName(), "Ready, stalled or awaiting approval", func(r *v1alpha1.Resource) bool {
			return slices.Contains([]string{v1alpha1.ReasonAvailable, v1alpha1.ReasonAwaitingApproval}, harness.Reason(r)) ||
				r.Status.Failure != nil || meta.IsStatusConditionTrue(r.Status.Conditions, v1alpha1.ConditionStalled)
		})
		if ready[name] = harness.Reason(object) == v1alpha1.ReasonAvailable; !ready[name] {
			stuck[name] = harness.Message(object) + " " + harness.JSON(t, object.Status.Plan)
		}
		return ready[name]
	}
	for _, o := range objects {
		byName[o.GetKind()+"/"+o.GetName()] = o
	}
	for _, o := range objects {
		isReady(o)
	}
	return stuck
}

// importMakeElsewhere deploys the samples, and makes their resources again in a second cloud: outside any stack, and with
// no trace of Cairn. It returns a namespace whose operator works there, and the resources of the kinds.
func importMakeElsewhere(t *testing.T, kinds []string) (e *harness.Env, made []cfntest.Resource) {
	set := samplesRead(t)
	options := harness.OperatorOptions{NoPeriodicChecks: true}
	first := harness.New(t, harness.Options{Operator: options, Account: set.account, OwnCluster: true})
	set.apply(first)
	for _, o := range set.objects {
		first.WaitReady(o.Kind, o.Name)
	}
	require.NoError(t, first.Operator.Stop())

	e = first.Cluster.NewEnv(t)
	e.StartCloud(harness.Options{})
	var renames [][2]string
	for _, old := range first.Cloud.Sim.Resources("") {
		// An ID may be a part of an ARN, so the longest go first.
		slices.SortStableFunc(renames, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
		var pairs []string
		for _, pair := range renames {
			pairs = append(pairs, pair[:]...)
		}
		var properties map[string]any
		text := strings.NewReplacer(pairs...).Replace(harness.JSON(t, importWithoutOwnTags(old.Properties)))
		require.NoError(t, json.Unmarshal([]byte(text), &properties))
		resource, err := e.Cloud.Sim.AddResource(old.Place, old.Type, properties)
		require.NoError(t, err, old.Type)
		for _, pair := range [][2]string{{old.ARN, resource.ARN}, {old.ID, resource.ID}, {old.Name, resource.Name}} {
			if pair[0] != pair[1] {
				renames = append(renames, pair)
			}
		}
		if slices.Contains(kinds, services.KindOf(old.Type)) {
			made = append(made, resource)
		}
	}
	options.Namespaces = []string{e.Namespace}
	e.CreateAccount("default", `{allowedRegions: [us-east-1], allow: {adopt: true, unboundedIAM: true, secretPrefixes: [/]}}`)
	e.StartOperator(options)
	return e, made
}

// importWithoutOwnTags returns a copy of properties without Cairn's and CloudFormation's tags, or the lists that had no others.
func importWithoutOwnTags(value any) any {
	isOwn := func(key string) bool { return stored.IsCairnTag(key) || strings.HasPrefix(key, "aws:cloudformation:") }
	switch value := value.(type) {
	case []any:
		items := []any{}
		for _, item := range value {
			tag, _ := item.(map[string]any)
			if key, _ := tag["Key"].(string); !isOwn(key) {
				items = append(items, importWithoutOwnTags(item))
			}
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for key, field := range value {
			fields[key] = importWithoutOwnTags(field)
			if left, _ := json.Marshal(fields[key]); isOwn(key) || strings.HasSuffix(key, "Tags") && len(left) == len("[]") {
				delete(fields, key)
			}
		}
		return fields
	default:
		return value
	}
}

// importAll runs the command in each region, and once more for each resource that AWS cannot list or that its parent shows.
func importAll(t *testing.T, e *harness.Env, made []cfntest.Resource) (objects []*unstructured.Unstructured) {
	commands := [][]string{{"--kind", "default", "--region", harness.Region}, {"--kind", "default", "--region", "us-east-1"}}
	for _, resource := range made {
		shown := services.Of(resource.Type).ShownIn
		if info, _ := simtypes.Lookup(resource.Type); info.Reads.NoList || shown != nil && shown.Whole {
			commands = append(commands, []string{"--kind", services.KindOf(resource.Type), "--id", resource.ID, "--region", resource.Region})
		}
	}
	seen := map[string]bool{}
	for _, args := range commands {
		out, err := e.Cairn(append([]string{"import", "--aws-qps", "0"}, args...)...)
		require.NoError(t, err)
		found, err := harness.Decode(out)
		require.NoError(t, err)
		for _, o := range found {
			// Each region lists the global resources.
			if _, identifier := importIdentifier(o); !seen[o.GetKind()+identifier] {
				seen[o.GetKind()+identifier] = true
				objects = append(objects, o)
			}
		}
	}
	return objects
}

func importField(o *unstructured.Unstructured, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, append([]string{"spec"}, path...)...)
	return value
}

func importIdentifier(o *unstructured.Unstructured) (*catalog.Type, string) {
	awsType, _ := catalog.ByKind(o.GetKind())
	parts := map[string]string{}
	for _, name := range awsType.PrimaryIdentifier {
		parts[name], _ = importField(o, "adopt", "identifier", catalog.LowerCamel(name)).(string)
	}
	return awsType, live.Identifier(awsType, parts)
}

var importSecretReference = regexp.MustCompile(`^\$\(Secret/([^/]+)/([^/]+)\)$`)

// importSecret returns the Secret that an object's note asks for, with the live values, or "".
func importSecret(t *testing.T, o *unstructured.Unstructured, model live.Model) string {
	name, data := "", map[string]any{}
	var visit func(written, actual any)
	visit = func(written, actual any) {
		switch written := written.(type) {
		case string:
			if match := importSecretReference.FindStringSubmatch(written); match != nil {
				name, data[match[2]] = match[1], actual
			}
		case []any:
			items, _ := actual.([]any)
			for i := range min(len(written), len(items)) {
				visit(written[i], items[i])
			}
		case map[string]any:
			fields, _ := actual.(map[string]any)
			for awsName, value := range fields {
				visit(written[awsName], value) // The keys of a map stay as they are.
				visit(written[catalog.LowerCamel(awsName)], value)
			}
		}
	}
	visit(importField(o, "properties"), model)
	if name == "" {
		return ""
	}
	return "---\n{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}, stringData: " + harness.JSON(t, data) + "}\n"
}

// importFillIn does for a suspended object what its note asks: it writes what AWS does not show.
func importFillIn(t *testing.T, o *unstructured.Unstructured, made []cfntest.Resource) {
	if importField(o, "suspend") == nil {
		return
	}
	property, expected := map[string]string{"LambdaFunction": "Code", "EC2LaunchTemplate": "LaunchTemplateData"}[o.GetKind()]
	require.True(t, expected, "%s is suspended, and docs/cli.md does not name it", o.GetKind())
	awsType, identifier := importIdentifier(o)
	at := slices.IndexFunc(made, func(r cfntest.Resource) bool { return r.Type == awsType.Type && r.ID == identifier })
	spec := importField(o).(map[string]any)
	maps.Copy(spec, map[string]any{"suspend": false, "overrides": map[string]any{property: made[at].Properties[property]}})
}
