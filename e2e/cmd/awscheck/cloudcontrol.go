package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/live"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/templates"
)

// This file asks about the Cloud Control API, through which Cairn reads what it observes, adopts and imports.

const (
	// writeOnlyValue must never come back.
	writeOnlyValue = "awscheck-write-only"
	// ungrantedType is in no default kind's service, so no flag of the run's bootstrap lets the operator list it.
	ungrantedType = "AWS::Athena::WorkGroup"
)

// sample is a resource that says as little as it can, so that AWS fills in the rest. Its Ref is its identifier.
type sample struct{ awsType, properties string }

var (
	sampleTopic  = sample{topicType, `"TopicName": "NAME"`}
	sampleSecret = sample{"AWS::SecretsManager::Secret", `"Name": "NAME", "SecretString": "` + writeOnlyValue + `"`}
	sampleBucket = sample{"AWS::S3::Bucket", `"BucketName": "NAME"`}
	samples      = []sample{
		{queueType, `"QueueName": "NAME", "DelaySeconds": "5"`}, sampleTopic, sampleSecret, sampleBucket,
		{"AWS::DynamoDB::Table", `"TableName": "NAME", "BillingMode": "PAY_PER_REQUEST",
			"KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}], "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}]`},
	}
)

// made is a sample that exists.
type made struct {
	*catalog.Type
	identifier, properties string
	// arn is what Fn::GetAtt gives, or else the identifier, which is then an ARN.
	arn string
}

func (c *cloud) makeSamples(ctx context.Context, name string, wanted ...sample) ([]made, error) {
	all := make([]made, len(wanted))
	var resources, outputs []string
	for i, one := range wanted {
		all[i].Type, _ = catalog.ByType(one.awsType)
		all[i].properties = "{" + strings.ReplaceAll(one.properties, "NAME", c.run+"-"+name) + "}"
		resources = append(resources, fmt.Sprintf(`%q: {"Type": %q, "Properties": %s}`, all[i].Kind, one.awsType, all[i].properties))
		outputs = append(outputs, fmt.Sprintf(`%q: {"Value": {"Ref": %[1]q}}`, all[i].Kind))
		if _, has := all[i].Attribute("Arn"); has {
			outputs = append(outputs, fmt.Sprintf(`"%sArn": {"Value": {"Fn::GetAtt": [%[1]q, "Arn"]}}`, all[i].Kind))
		}
	}
	stack, err := c.create(ctx, name, template(strings.Join(resources, ", "), strings.Join(outputs, ", ")))
	if err != nil {
		return nil, err
	}
	for i := range all {
		all[i].identifier = outputOf(stack, all[i].Kind)
		all[i].arn = cmp.Or(outputOf(stack, all[i].Kind+"Arn"), all[i].identifier)
	}
	return all, nil
}

func checkLiveReads(ctx context.Context, c *cloud, f *finding) error {
	all, err := c.makeSamples(ctx, "live", samples...)
	if err != nil {
		return err
	}
	for _, one := range all {
		read, err := c.session.ReadResource(ctx, one.Type.Type, one.identifier)
		if err != nil {
			return err
		}
		var written map[string]any
		decoder := json.NewDecoder(strings.NewReader(one.properties))
		decoder.UseNumber()
		if err := decoder.Decode(&written); err != nil {
			return err
		}
		var differing []string
		for _, d := range live.Compare(one.Type, written, read.Properties).Differences {
			if !d.Tag || d.Path[len(d.Path)-1] != runTag {
				differing = append(differing, fmt.Sprintf("%s is %v", strings.Join(d.Path, "."), d.Live))
			}
		}
		f.expect(len(differing) == 0, "the %s differs from its template in %d places %s", one.Kind, len(differing), differing)
		place := templates.Place{AccountID: c.accountID, Region: c.region, Partition: c.session.Partition()}
		outputs := templates.ReadFound(one.Type, place, read.Identifier, read.Properties).Outputs
		f.expect(outputs["id"] == one.identifier && outputs["arn"] == one.arn, "it is observed as %s, %s", outputs["id"], outputs["arn"])
		tag := live.Tags(one.Type, read.Properties)[runTag]
		f.expect(tag == c.run, "its stack's tag reads as %q", tag)
		if strings.Contains(one.properties, writeOnlyValue) {
			returned := strings.Contains(fmt.Sprint(read.Properties), writeOnlyValue)
			f.expect(!returned, "its write-only value came back: %t", returned)
		}
	}
	return nil
}

// findListed goes through every page. It returns nil if the resource is not there.
func findListed(ctx context.Context, session *cfn.Session, wanted made) (*cfn.LiveResource, error) {
	for listing := (cfn.Listing{Type: wanted.Type.Type}); ; {
		page, next, err := session.ListResources(ctx, listing)
		if at := slices.IndexFunc(page, func(r cfn.LiveResource) bool { return r.Identifier == wanted.identifier }); at >= 0 {
			return &page[at], nil
		}
		if listing.Page = next; err != nil || next == "" {
			return nil, err
		}
	}
}

func checkLiveListing(ctx context.Context, c *cloud, f *finding) error {
	all, err := c.makeSamples(ctx, "listed", samples[:3]...)
	if err != nil {
		return err
	}
	for _, one := range all {
		var listed *cfn.LiveResource
		if err := c.pollBriefly(ctx, func(ctx context.Context) (bool, error) {
			listed, err = findListed(ctx, c.session, one)
			return listed != nil, err
		}); err != nil {
			return err
		}
		f.expect(listed != nil, "the %s is listed as %s: %t", one.Kind, one.identifier, listed != nil)
		if listed != nil {
			tags := live.Tags(one.Type, listed.Properties)
			f.expect(len(tags) == 0 || tags[runTag] == c.run, "the listing has %d of its properties, and the tags %v", len(listed.Properties), tags)
		}
	}
	return nil
}

func checkLiveRefusals(ctx context.Context, c *cloud, f *finding) error {
	read := func(awsType, identifier string) error {
		_, err := c.session.ReadResource(ctx, awsType, identifier)
		return err
	}
	list := func(awsType string) error {
		_, _, err := c.session.ListResources(ctx, cfn.Listing{Type: awsType})
		return err
	}
	name := c.run + "-never-made"
	topic := fmt.Sprintf("arn:%s:sns:%s:%s:%s", c.session.Partition(), c.region, c.accountID, name)
	for _, asked := range []struct {
		what string
		err  error
		want cfn.Class
	}{
		{"a missing topic", read(topicType, topic), cfn.NotFound},
		{"a missing bucket", read(sampleBucket.awsType, name), cfn.NotFound},
		{"a missing table", read("AWS::DynamoDB::Table", name), cfn.NotFound},
		{"a type with no read handler", read("AWS::SQS::QueuePolicy", name), cfn.Unsupported},
		{"a type with no list handler", list("AWS::IAM::RolePolicy"), cfn.Unsupported},
		{"a listing that lacks its parent", list("AWS::EKS::Nodegroup"), cfn.Invalid},
	} {
		f.expect(cfn.ClassOf(asked.err) == asked.want, "%s: %s", asked.what, answer(asked.err))
	}
	return ctx.Err()
}

// checkReadableKinds asks what can be imported, which needs no resource, and takes a read handler just as a read does.
func checkReadableKinds(ctx context.Context, c *cloud, f *finding) error {
	var differing []string
	for _, kind := range services.Kinds(func(t *services.Type) bool { return t.Default }) {
		t, _ := catalog.ByKind(kind)
		keys, err := c.session.ImportKeys(ctx, t.Type)
		if err != nil && !refused(err) {
			return err
		}
		want := slices.Sorted(slices.Values(t.PrimaryIdentifier))
		if services.ElsewhereOf(t.Type).NoImport {
			want = nil
		}
		if slices.Sort(keys); !slices.Equal(keys, want) {
			differing = append(differing, fmt.Sprint(kind, keys))
		}
	}
	f.expect(len(differing) == 0, "%d default kinds have other identifiers %s", len(differing), differing)
	return nil
}

// twoRegions need no opting in.
var twoRegions = map[string][2]string{
	"aws": {"us-east-1", "us-west-2"}, "aws-cn": {"cn-north-1", "cn-northwest-1"}, "aws-us-gov": {"us-gov-east-1", "us-gov-west-1"},
}

func checkOtherRegions(ctx context.Context, c *cloud, f *finding) error {
	regions, known := twoRegions[c.session.Partition()]
	if !known {
		f.verdict, f.seen = unchecked, []string{"No second region is known in this partition."}
		return nil
	}
	all, err := c.makeSamples(ctx, "far", sampleBucket)
	if err != nil {
		return err
	}
	for _, region := range regions {
		if region != c.region {
			_, err := c.session.In(region).ReadResource(ctx, sampleBucket.awsType, all[0].identifier)
			f.expect(errors.Is(err, cfn.ErrOtherRegion), "reading it from %s: %s", region, answer(err))
		}
	}
	return ctx.Err()
}

// checkOperatorReads has a secret whose value the operator's role may not read, although the type's read handler declares that.
func checkOperatorReads(ctx context.Context, c *cloud, f *finding) error {
	if c.operatorRole == "" {
		f.verdict, f.seen = unchecked, []string{"It needs --operator-role-arn."}
		return nil
	}
	ctx, disconnect := context.WithCancel(ctx)
	defer disconnect()
	operator, err := c.asOperator(ctx)
	if err != nil {
		return err
	}
	all, err := c.makeSamples(ctx, "granted", sampleTopic, sampleSecret)
	if err != nil {
		return err
	}
	for _, one := range all {
		_, err := operator.ReadResource(ctx, one.Type.Type, one.identifier)
		f.expect(err == nil, "reading the %s: %s", one.Kind, answer(err))
		_, err = findListed(ctx, operator, one)
		f.expect(err == nil, "listing its kind: %s", answer(err))
	}
	_, _, err = operator.ListResources(ctx, cfn.Listing{Type: ungrantedType})
	f.expect(cfn.ClassOf(err) == cfn.AccessDenied, "listing %s: %s", ungrantedType, answer(err))
	return ctx.Err()
}

func checkLiveRates(ctx context.Context, c *cloud, f *finding) error {
	const assumed = 10
	all, err := c.makeSamples(ctx, "read-often", sampleTopic)
	if err != nil {
		return err
	}
	api := cloudcontrol.NewFromConfig(c.config, func(o *cloudcontrol.Options) { o.Retryer = aws.NopRetryer{} })
	throttled, calls, err := c.countThrottled(ctx, assumed, func() error {
		_, err := api.GetResource(ctx, &cloudcontrol.GetResourceInput{TypeName: new(topicType), Identifier: &all[0].identifier})
		return err
	})
	if err == nil {
		f.expect(throttled == 0, "at %d a second, %d of %d GetResource calls were throttled", assumed, throttled, calls)
	}
	return err
}
