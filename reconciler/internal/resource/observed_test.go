package resource

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/clock"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/resolve/resolvetest"
	"github.com/cairn-operator/cairn/reconciler/internal/publish"
	"github.com/cairn-operator/cairn/reconciler/internal/sightings"
)

const (
	vpcType = "AWS::EC2::VPC"
	round   = 5 * time.Minute
)

// observing runs a test on a bench whose Account may observe anything.
func observing(t *testing.T, test func(b *bench)) {
	onBench(t, func(b *bench) {
		b.accountSpec().Allow.Observe, b.accountSpec().Allow.ObserveStacks = []string{"*"}, []string{"*"}
		b.forgetSightings()
		test(b)
	})
}

func (b *bench) forgetSightings() {
	registry := sightings.New(b.Context(), sightings.Options{
		Cluster: resolvetest.Cluster, Clock: clock.RealClock{}, OnAnswer: func(sightings.Key) { b.onChange("", "", "") },
	})
	b.sighting = func(ask sightings.Ask) sightings.Answer { return registry.Ask("default", b.session, ask) }
}

func (b *bench) madeElsewhere(awsType string, properties map[string]any) cfntest.Resource {
	resource, err := b.sim.AddResource(cfntest.Place{}, awsType, properties)
	require.NoError(b, err)
	return resource
}

func (b *bench) vpc(name string) cfntest.Resource {
	return b.madeElsewhere(vpcType, map[string]any{"CidrBlock": "10.0.0.0/16", "Tags": []any{map[string]any{"Key": "Name", "Value": name}}})
}

func (b *bench) observer(kind, key, value, more string) *subject {
	return b.apply(kind, "seen", fmt.Sprintf("{observe: {identifier: {%s: %q}}, %s}", key, value, more))
}

// madeInBank is apply in another namespace.
func (b *bench) madeInBank(kind, spec string) *subject {
	s := b.apply(kind, "theirs", spec)
	object := s.object().DeepCopy()
	delete(b.All, s.id)
	object.Namespace = "bank"
	s.id = resolve.IDOf(b.store(object))
	return s.untilReady()
}

func (s *subject) shareWith(namespaces ...string) {
	s.change(func(object *v1alpha1.Resource) { object.Spec.SharedWith = namespaces })
}

func TestAnObservedObjectPublishesAndWritesNothingToAWS(t *testing.T) {
	observing(t, func(b *bench) {
		vpc := b.vpc("main")
		s := b.observer("EC2VPC", "vpcId", vpc.ID, "outputs: {extra: [cidrBlock]}").untilReady()
		assert.Equal(t, "10.0.0.0/16", b.targets[inShop(publish.ConfigMaps, "seen-ec2vpc")].data["CIDR_BLOCK"])
		assert.Equal(t, vpc.ID, s.status().Outputs["id"])
		assert.Nil(t, s.status().Stack)
		assert.Empty(t, s.object().Finalizers)

		writes := len(b.statuses)
		s.restart()
		b.forgetSightings()
		s.runFor(3 * round)
		assert.Len(t, b.statuses, writes, "a restart and three rounds change nothing")

		s.delete()
		assert.Nil(t, s.object())
		assert.Zero(t, b.sim.Writes())
	})
}

func TestAThousandObserversOfOneVPCCostOneCallARound(t *testing.T) {
	observing(t, func(b *bench) {
		vpc := b.vpc("main")
		var all []*subject
		for i := range 1000 {
			all = append(all, b.apply("EC2VPC", fmt.Sprint("vpc-", i), "{observe: {identifier: {vpcId: "+vpc.ID+"}}}"))
		}
		for rounds := 1; rounds <= 2; rounds++ {
			for range 2 {
				for _, s := range all {
					require.False(t, s.onWorker().wantsLane)
				}
				synctest.Wait()
			}
			assert.Equal(t, rounds, b.calls("GetResource"))
			time.Sleep(round) // The bench's time.
		}
		for _, s := range all {
			require.True(t, resolve.IsReady(s.object()))
		}
		assert.Zero(t, b.calls("ListResources")+b.calls("ListStackResources"))
	})
}

func TestObserversOfOneKindShareOneListing(t *testing.T) {
	observing(t, func(b *bench) {
		const vpcs = 10
		for i := range vpcs {
			b.vpc(fmt.Sprint("net-", i))
		}
		for i := range vpcs {
			b.apply("EC2VPC", fmt.Sprint("vpc-", i), fmt.Sprintf("{observe: {tags: {Name: net-%d}}}", i)).untilReady()
		}
		assert.Equal(t, 1, b.calls("ListResources"))
		assert.Equal(t, 2*vpcs, b.calls("GetResource"), "one for the tags, and one for the outputs")
	})
}

func TestABucketOfAnotherRegionIsNotFoundAndHidesNone(t *testing.T) {
	observing(t, func(b *bench) {
		tags := []any{map[string]any{"Key": "use", "Value": "logs"}}
		_, err := b.sim.AddResource(cfntest.Place{Region: "ap-south-1"}, bucketType, map[string]any{"BucketName": "far", "Tags": tags})
		require.NoError(b, err)
		b.apply("S3Bucket", "named", "{observe: {identifier: {bucketName: far}}}").until(v1alpha1.ReasonWaitingForResource)
		s := b.apply("S3Bucket", "seen", "{observe: {tags: {use: logs}}}").until(v1alpha1.ReasonWaitingForResource)
		b.madeElsewhere(bucketType, map[string]any{"BucketName": "near", "Tags": tags})
		assert.Equal(b, "near", s.untilReady().status().Outputs["id"])
	})
}

func TestAMatchIsPinnedWhileItExists(t *testing.T) {
	observing(t, func(b *bench) {
		s := b.apply("EC2VPC", "seen", "{observe: {tags: {Name: main}}}").until(v1alpha1.ReasonWaitingForResource)
		first := b.vpc("main")
		s.untilReady()
		second, third := b.vpc("main"), b.vpc("main")
		listings := b.calls("ListResources")
		s.restart()
		b.forgetSightings()
		s.annotate(v1alpha1.AnnotationReconcileAt, "now")
		s.runFor(2 * round)
		assert.Equal(t, first.ID, s.status().Outputs["id"])
		assert.Equal(t, "now", s.status().LastHandledReconcileAt)
		assert.Equal(t, listings, b.calls("ListResources"))

		s.change(func(object *v1alpha1.Resource) { object.Status.Observed.Identifier = second.ID })
		s.runFor(time.Minute)
		assert.Equal(t, first.ID, s.status().Observed.Identifier, "a pin that someone else wrote")

		require.NoError(t, b.sim.DeleteResource(vpcType, first.ID))
		s.until(v1alpha1.ReasonAmbiguous)
		assert.Contains(t, s.ready().Message, third.ID)
		assert.Equal(t, first.ID, s.status().Outputs["id"], "the last outputs stay")

		require.NoError(t, b.sim.DeleteResource(vpcType, third.ID))
		assert.Empty(t, s.told(eventMatchChanged))
		assert.Equal(t, second.ID, s.untilReady().status().Outputs["id"])
		s.runFor(round)
		s.requireTold(eventMatchChanged, first.ID+" is gone, and "+second.ID)
		assert.Len(t, s.told(eventMatchChanged), 1)
	})
}

func TestAnObservedObjectSitsOutAnOutage(t *testing.T) {
	observing(t, func(b *bench) {
		s := b.observer("EC2VPC", "vpcId", b.vpc("main").ID, "").untilReady()
		target := inShop(publish.ConfigMaps, "seen-ec2vpc")
		mend := b.refuse("GetResource", "ServiceUnavailable")
		s.restart()
		b.forgetSightings()
		delete(b.targets, target)
		s.runFor(2 * round)
		assert.True(t, resolve.IsReady(s.object()))
		assert.NotEmpty(t, b.targets[target].data["ID"])

		mend()
		mend = b.refuse("GetResource", "AccessDeniedException")
		s.until(v1alpha1.ReasonAccessDenied)
		assert.NotEmpty(t, s.status().Outputs)
		mend()
		s.untilReady()
	})
}

func TestWhatCloudControlCannotDoIsSaid(t *testing.T) {
	for _, c := range []struct{ kind, spec, words string }{
		{"DocDBDBCluster", "{observe: {identifier: {id: a}}}", "cannot read an AWS::DocDB::DBCluster"},
		{"OpenSearchServiceDomain", "{observe: {tags: {a: b}}}", "cannot list every AWS::OpenSearchService::Domain"},
		{"EKSNodegroup", "{observe: {tags: {a: b}}}", "name the resource with spec.observe.identifier"},
	} {
		observing(t, func(b *bench) {
			assert.Contains(t, b.apply(c.kind, "seen", c.spec).until(v1alpha1.ReasonInvalidSpec).ready().Message, c.words)
		})
	}
}

const (
	aliasTemplate = `{template: '{"Resources": {"A": {"Type": "AWS::KMS::Alias",
		"Properties": {"AliasName": "alias/bank", "TargetKeyId": "k"}}}}'}`
	byAlias = "{observe: {identifier: {aliasName: alias/bank}}}"
)

func TestWhatAnotherNamespaceMadeNeedsItsSharedWith(t *testing.T) {
	for name, c := range map[string]struct{ madeKind, made, kind, spec string }{
		"by identifier":       {"SQSQueue", "{}", "SQSQueue", "{observe: {identifier: {queueUrl: 'ID'}}}"},
		"by tags":             {"SQSQueue", "{}", "SQSQueue", "{observe: {tags: {cairn.dev/namespace: bank}}}"},
		"by stack":            {"SQSQueue", "{}", "Stack", "{observe: {stack: STACK}}"},
		"a type without tags": {"KMSAlias", "{properties: {aliasName: alias/bank, targetKeyId: k}}", "KMSAlias", byAlias},
		"in a template":       {"Stack", aliasTemplate, "KMSAlias", byAlias},
	} {
		t.Run(name, func(t *testing.T) {
			observing(t, func(b *bench) {
				b.accountSpec().Allow.Stacks = true
				theirs := b.madeInBank(c.madeKind, c.made)
				spec := strings.NewReplacer("ID", theirs.status().Outputs["id"], "STACK", theirs.status().Stack.Name).Replace(c.spec)
				s := b.apply(c.kind, "seen", spec).until(v1alpha1.ReasonNotAllowed)
				assert.Empty(t, s.status().Outputs)
				assert.NotContains(t, s.ready().Message, "bank")

				theirs.shareWith(namespace)
				if s.untilReady(); c.madeKind != "Stack" {
					assert.Equal(t, theirs.status().Outputs, s.status().Outputs)
				}
				assert.Equal(t, []resolve.ID{theirs.id}, s.status().Observed.MadeBy)
				theirs.shareWith()
				s.until(v1alpha1.ReasonNotAllowed)
			})
		})
	}
}

func TestAnotherNamespaceCannotMakeAMatchAmbiguous(t *testing.T) {
	observing(t, func(b *bench) {
		b.madeInBank("EC2VPC", "{properties: {cidrBlock: 10.0.0.0/16}, tags: {Name: main}}")
		vpc := b.vpc("main")
		assert.Equal(t, vpc.ID, b.apply("EC2VPC", "seen", "{observe: {tags: {Name: main}}}").untilReady().status().Outputs["id"])
	})
}

func TestAnotherNamespaceCannotPlantADecoyBySharingIt(t *testing.T) {
	observing(t, func(b *bench) {
		decoy := b.madeInBank("EC2VPC", "{properties: {cidrBlock: 10.0.0.0/16}, tags: {Name: main}, sharedWith: ['*']}")
		vpc := b.vpc("main")
		s := b.apply("EC2VPC", "seen", "{observe: {tags: {Name: main}}}").untilReady()

		require.NoError(t, b.sim.DeleteResource(vpcType, vpc.ID))
		assert.Contains(t, s.until(v1alpha1.ReasonWaitingForResource).ready().Message, v1alpha1.TagNamespace)
		decoy.shareWith()
		s.runFor(2 * round)
		assert.Equal(t, v1alpha1.ReasonWaitingForResource, s.ready().Reason, "NotAllowed would stop what refers to it")
		assert.Equal(t, vpc.ID, s.status().Outputs["id"])

		decoy.shareWith(namespace)
		s.edit("{observe: {tags: {Name: main, cairn.dev/namespace: bank}}}")
		assert.Equal(t, decoy.status().Outputs["id"], s.untilReady().status().Outputs["id"])
		assert.Empty(t, s.told(eventMatchChanged))
	})
}

func TestATemplateCannotDisguiseADecoyWithCairnsTags(t *testing.T) {
	for _, disguise := range []string{`"cairn.dev/cluster", "Value": "another"`, `"cairn.dev/namespace", "Value": "shop"`} {
		observing(t, func(b *bench) {
			b.accountSpec().Allow.Stacks = true
			b.madeInBank("Stack", `{template: '{"Resources": {"V": {"Type": "AWS::EC2::VPC", "Properties": {"CidrBlock": "10.0.0.0/16",
				"Tags": [{"Key": "Name", "Value": "main"}, {"Key": `+disguise+`}]}}}}'}`)
			s := b.apply("EC2VPC", "seen", "{observe: {tags: {Name: main}}}").until(v1alpha1.ReasonWaitingForResource)
			assert.Contains(t, s.ready().Message, "another namespace")
			vpc := b.vpc("main")
			assert.Equal(t, vpc.ID, s.untilReady().status().Outputs["id"])
		})
	}
}

func TestAWithdrawalCountsWhileTheObservedObjectIsHeldUp(t *testing.T) {
	observing(t, func(b *bench) {
		theirs := b.madeInBank("SQSQueue", "{sharedWith: [shop]}")
		id := theirs.status().Outputs["id"]
		s := b.observer("SQSQueue", "queueUrl", id, "").untilReady()
		user := b.apply("SNSTopic", "user", "{properties: {displayName: $(SQSQueue/seen/region)}}").untilReady()

		s.edit(fmt.Sprintf("{observe: {identifier: {queueUrl: %q}}, suspend: true}", id))
		s.until(v1alpha1.ReasonInvalidSpec)
		theirs.shareWith()
		user.until(v1alpha1.ReasonNotAllowed)
	})
}

func TestAStacksOutputNamedRegionIsPublishedAndMovesNothing(t *testing.T) {
	observing(t, func(b *bench) {
		b.accountSpec().Allow.Stacks = true
		made := b.apply("Stack", "made", `{template: '{"Resources": {"Q": {"Type": "AWS::SQS::Queue"}},
			"Outputs": {"Region": {"Value": "north"}, "Id": {"Value": "seven"}}}'}`).untilReady()
		outputs, stack := made.status().Outputs, made.status().Stack
		require.Equal(t, "north", outputs["region"])
		s := b.apply("Stack", "seen", "{observe: {stack: "+stack.Name+"}, outputs: {configMap: {data: {AT: $(aws:region)}}}}").untilReady()
		assert.Equal(t, outputs, s.status().Outputs)

		b.accountSpec().Allow.ObserveStacks = nil
		s.until(v1alpha1.ReasonNotAllowed)
		assert.Equal(t, stack.Region, b.targets[inShop(publish.ConfigMaps, "seen-stack")].data["AT"])
	})
}

func TestAnObservedObjectIsWarnedOfAKeyThatIsTaken(t *testing.T) {
	observing(t, func(b *bench) {
		s := b.apply("WAFv2IPSet", "seen", "{observe: {identifier: {name: a, id: b, scope: REGIONAL}}, outputs: {extra: [id]}}")
		s.runFor(time.Minute)
		warning := meta.FindStatusCondition(s.status().Conditions, v1alpha1.ConditionWarnings)
		require.NotNil(t, warning)
		assert.Contains(t, warning.Message, "idAttribute")

		s.annotate(v1alpha1.AnnotationIgnoreWarnings, "spec.outputs.extra")
		s.runFor(round)
		assert.Nil(t, meta.FindStatusCondition(s.status().Conditions, v1alpha1.ConditionWarnings))
	})
}

func TestAnOutageDoesNotMakeAnotherNamespacesResourceNobodys(t *testing.T) {
	observing(t, func(b *bench) {
		b.accountSpec().Allow.Stacks = true
		b.madeElsewhere("AWS::KMS::Alias", map[string]any{"AliasName": "alias/company", "TargetKeyId": "k"})
		b.observer("KMSAlias", "aliasName", "alias/company", "").untilReady()
		b.madeInBank("Stack", aliasTemplate)

		mend := b.refuse("ListStackResources", "ServiceUnavailable")
		s := b.apply("KMSAlias", "other", byAlias)
		s.runFor(2 * round)
		assert.Empty(t, s.status().Outputs)
		mend()
		s.until(v1alpha1.ReasonNotAllowed)
	})
}

func TestAnObservedSecretNeedsAPrefix(t *testing.T) {
	observing(t, func(b *bench) {
		secret := b.madeElsewhere("AWS::SecretsManager::Secret", map[string]any{"Name": "shop/api", "SecretString": `{"token": "s3cret"}`})
		b.accountSpec().Allow.SecretPrefixes = []string{"shop"}
		s := b.observer("SecretsManagerSecret", "id", secret.ID, "outputs: {secret: {name: api}}").untilReady()
		assert.Equal(t, "s3cret", b.targets[inShop(publish.Secrets, "api")].data["TOKEN"])

		other := b.madeElsewhere("AWS::SecretsManager::Secret", map[string]any{
			"Name": "bank/api", "SecretString": "theirs", "Tags": []any{map[string]any{"Key": "a", "Value": "b"}},
		})
		s.change(func(object *v1alpha1.Resource) { object.Status.Outputs["arn"] = other.ID })
		s.restart()
		b.forgetSightings()
		s.runFor(round)
		assert.Equal(t, secret.ID, s.status().Outputs["arn"])

		s.edit("{observe: {tags: {a: b}}, outputs: {secret: {name: api}}}")
		assert.Contains(t, s.until(v1alpha1.ReasonNotAllowed).ready().Message, "secretPrefixes")
		assert.NotContains(t, fmt.Sprint(b.targets, b.statuses), "theirs")
	})
}

func TestAnObservedDatabasePublishesItsManagedLogin(t *testing.T) {
	observing(t, func(b *bench) {
		made := b.apply("RDSDBInstance", "made", `{outputs: {secret: {}}, properties: {engine: postgres, dbInstanceClass: db.t4g.micro,
			allocatedStorage: "20", dbName: shop, masterUsername: shop, manageMasterUserPassword: true}}`).untilReady()
		s := b.observer("RDSDBInstance", "dbInstanceIdentifier", made.status().Outputs["id"], "outputs: {secret: {}}")
		assert.Contains(t, s.until(v1alpha1.ReasonNotAllowed).ready().Message, "secretPrefixes")
		b.accountSpec().Allow.SecretPrefixes = []string{"/"}
		s.untilReady()
		want := b.targets[inShop(publish.Secrets, "made-rdsdbinstance")].data
		require.NotEmpty(t, want["URL"])
		assert.Equal(t, want, b.targets[inShop(publish.Secrets, "seen-rdsdbinstance")].data)
	})
}

func TestAnObservedClusterIsAskedOnceForItsBrokers(t *testing.T) {
	observing(t, func(b *bench) {
		cluster := b.madeElsewhere("AWS::MSK::Cluster", map[string]any{"ClusterName": "events", "NumberOfBrokerNodes": 3})
		s := b.observer("MSKCluster", "arn", cluster.ARN, "").untilReady()
		assert.NotEmpty(t, s.status().Outputs["bootstrapBrokersTls"], s.status().Outputs)
		s.restart()
		b.forgetSightings()
		s.runFor(2 * round)
		assert.Equal(t, 1, b.calls("GetBootstrapBrokers"))
	})
}

func TestObserveCannotBeAddedOrRemoved(t *testing.T) {
	observing(t, func(b *bench) {
		made := b.queue("{}").untilReady()
		observes := fmt.Sprintf("{observe: {identifier: {queueUrl: %q}}}", made.status().Outputs["id"])
		seen := b.apply("SQSQueue", "seen", observes).untilReady()
		writes := b.sim.Writes()

		seen.edit("{}")
		assert.Contains(t, seen.until(v1alpha1.ReasonInvalidSpec).ready().Message, "cannot be removed")
		seen.edit(observes)
		assert.Nil(t, seen.untilReady().status().Stack)

		made.edit(observes)
		assert.Contains(t, made.until(v1alpha1.ReasonInvalidSpec).ready().Message, "cannot be added")
		made.delete()
		made.untilGone()
		assert.Equal(t, writes, b.sim.Writes())
	})
}

func TestAnObservedObjectActsOnNoStackInItsStatus(t *testing.T) {
	observing(t, func(b *bench) {
		victim := b.madeInBank("SQSQueue", "{}").status().Stack
		s := b.observer("EC2VPC", "vpcId", b.vpc("main").ID, "").untilReady()
		writes := b.sim.Writes()
		s.change(func(object *v1alpha1.Resource) {
			object.Finalizers, object.Status.Stack = []string{v1alpha1.Finalizer}, victim.DeepCopy()
			object.Status.Stack.ChangeSet, object.Status.Stack.DefaultDeletionPolicy = "any", v1alpha1.DeletionDelete
		})
		s.until(v1alpha1.ReasonInvalidSpec)
		s.delete()
		s.untilGone()
		assert.Equal(t, writes, b.sim.Writes())
	})
}
