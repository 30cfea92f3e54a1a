package chaos

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

const (
	key      = "KMSKey"
	topic    = "SNSTopic"
	queue    = "SQSQueue"
	bucket   = "S3Bucket"
	table    = "DynamoDBTable"
	database = "RDSDBInstance"
	// inbox is the Blueprint's kind.
	inbox = "Inbox"
)

// kinds holds what the manual promises of each kind. None of it comes from the product's code.
var kinds = map[string]struct {
	awsType       string
	defaultPolicy v1alpha1.DeletionPolicy
	// nameProperty is the spec's name for awsName. identifier is the key of spec.adopt.identifier.
	nameProperty, awsName, identifier string
	// settingPath leads to the property that a plain edit changes, in CloudFormation's names.
	settingPath []string
	// unwritten is a property that no spec has, and that a resource made by hand may.
	unwritten fields
}{
	key: {"AWS::KMS::Key", v1alpha1.DeletionRetain, "", "", "", []string{"Description"}, nil},
	topic: {
		"AWS::SNS::Topic", v1alpha1.DeletionDelete, "topicName", "TopicName", "topicArn",
		[]string{"DisplayName"}, fields{"SignatureVersion": "2"},
	},
	queue: {
		"AWS::SQS::Queue", v1alpha1.DeletionDelete, "queueName", "QueueName", "queueUrl",
		[]string{"VisibilityTimeout"}, fields{"DelaySeconds": 7},
	},
	inbox: {"AWS::SQS::Queue", v1alpha1.DeletionDelete, "name", "QueueName", "", []string{"VisibilityTimeout"}, nil},
	bucket: {
		"AWS::S3::Bucket", v1alpha1.DeletionRetain, "bucketName", "BucketName", "bucketName",
		[]string{"LoggingConfiguration", "LogFilePrefix"}, fields{"VersioningConfiguration": fields{"Status": "Enabled"}},
	},
	table: {
		"AWS::DynamoDB::Table", v1alpha1.DeletionRetain, "tableName", "TableName", "tableName",
		[]string{"OnDemandThroughput", "MaxReadRequestUnits"}, fields{"TableClass": "STANDARD_INFREQUENT_ACCESS"},
	},
	database: {
		"AWS::RDS::DBInstance", v1alpha1.DeletionSnapshot, "dbInstanceIdentifier", "DBInstanceIdentifier", "dbInstanceIdentifier",
		[]string{"BackupRetentionPeriod"}, fields{"MaxAllocatedStorage": 100},
	},
}

// securityGroup is every database's. One with AWS's default group would match no spec at an import.
const securityGroup = "sg-0123456789abcdef0"

// cells is the number of groups of objects. References stay inside a group.
const cells = 5

// slot is a place for an object. Its name, such as table3, is unique across kinds.
type slot struct {
	kind, role string
	cell       int
}

func (s slot) name() string { return s.role + strconv.Itoa(s.cell) }

func (s slot) output(name string) string { return fmt.Sprintf("$(%s/%s/%s)", s.kind, s.name(), name) }

func (s slot) key() slot { return slot{key, "key", s.cell} }

// peer is the object other than the key that this one can refer to.
func (s slot) peer() (slot, bool) {
	peer, found := map[string]slot{
		"dead": {topic, "topic", s.cell}, "queue": {queue, "dead", s.cell}, "bucket": {queue, "queue", s.cell},
	}[s.role]
	return peer, found
}

func allSlots() []slot {
	var slots []slot
	for cell := range cells {
		slots = append(slots, slot{key, "key", cell}, slot{topic, "topic", cell}, slot{queue, "dead", cell}, slot{queue, "queue", cell},
			slot{bucket, "bucket", cell}, slot{table, "table", cell}, slot{database, "db", cell}, slot{inbox, "inbox", cell})
	}
	return append(slots, squatted, crowded)
}

var objectName = regexp.MustCompile(`\b(?:key|topic|dead|queue|bucket|table|db|inbox|squatted|crowded|vault|observer|follower)\d\b`)

// objectIn finds the object that a stack's name, a URL or a log line is about.
func objectIn(text string) string { return objectName.FindString(text) }

func sourceName(cell int) string { return "settings-" + strconv.Itoa(cell) }

func sourcedSetting(cell int) string { return "$(ConfigMap/" + sourceName(cell) + "/value)" }

// spec is an object's spec in short.
type spec struct {
	Setting int
	// Sourced takes the setting from a ConfigMap, and a database's password from a Secret.
	Sourced bool
	// A change of Name or Shape replaces the resource. An empty name leaves it to CloudFormation.
	Name              string
	Shape             int
	UsesKey, UsesPeer bool
	Policy            v1alpha1.DeletionPolicy
	Approval          v1alpha1.Approval
	Drift             v1alpha1.DriftPolicy
	// Adopts is the ID of a resource that was made by hand.
	Adopts string
}

func (p spec) shape() string { return "shape" + strconv.Itoa(p.Shape) }

// identity is the part of a spec that can replace the resource.
func (p spec) identity(s slot) spec {
	return spec{Name: p.Name, Shape: p.Shape, UsesKey: p.UsesKey && s.kind == database}
}

func (p spec) policy(s slot) v1alpha1.DeletionPolicy {
	return cmp.Or(p.Policy, kinds[s.kind].defaultPolicy)
}

func (p spec) uses(s, referent slot) bool {
	return slices.Contains(p.referents(s), referent)
}

func (p spec) referents(s slot) (referents []slot) {
	if p.UsesKey {
		referents = append(referents, s.key())
	}
	if peer, _ := s.peer(); p.UsesPeer {
		referents = append(referents, peer)
	}
	return referents
}

type fields = map[string]any

func (p spec) manifest(s slot) fields {
	manifest := fields{"properties": p.properties(s)}
	if p.Policy != "" {
		manifest["deletionPolicy"] = string(p.Policy)
	}
	if p.Approval != "" {
		manifest["approval"] = string(p.Approval)
	}
	if p.Drift != "" {
		manifest["drift"] = string(p.Drift)
	}
	if p.Adopts != "" {
		manifest["adopt"] = fields{"identifier": fields{kinds[s.kind].identifier: p.Adopts}}
	}
	if peer, _ := s.peer(); p.UsesPeer && peer.kind == topic {
		manifest["allowFrom"] = []any{fields{"kind": topic, "name": peer.name()}}
	}
	return manifest
}

func (p spec) properties(s slot) fields {
	var number, text any = int64(p.Setting), strconv.Itoa(p.Setting)
	if p.Sourced {
		text = sourcedSetting(s.cell)
		number = text
	}
	keyARN := s.key().output("arn")
	shape := p.shape()
	peer, _ := s.peer()
	properties := fields{}
	set := func(wanted bool, name string, value any) {
		if wanted {
			properties[name] = value
		}
	}
	switch s.kind {
	case key:
		properties = fields{"description": text, "pendingWindowInDays": int64(7 + p.Shape)}
	case inbox:
		properties = fields{"setting": text}
	case topic:
		properties = fields{"displayName": text}
		set(p.UsesKey, "kmsMasterKeyId", keyARN)
	case queue:
		properties = fields{"visibilityTimeout": number}
		set(p.UsesKey, "kmsMasterKeyId", keyARN)
		set(p.UsesPeer && peer.kind == queue, "redrivePolicy", fields{"deadLetterTargetArn": peer.output("arn"), "maxReceiveCount": int64(5)})
	case bucket:
		properties = fields{"loggingConfiguration": fields{"logFilePrefix": text}}
		rule := fields{"serverSideEncryptionByDefault": fields{"sseAlgorithm": "aws:kms", "kmsMasterKeyID": keyARN}}
		set(p.UsesKey, "bucketEncryption", fields{"serverSideEncryptionConfiguration": []any{rule}})
		set(p.UsesPeer, "notificationConfiguration", fields{
			"queueConfigurations": []any{fields{"event": "s3:ObjectCreated:*", "queue": peer.output("arn")}},
		})
	case table:
		properties = fields{
			"billingMode": "PAY_PER_REQUEST", "onDemandThroughput": fields{"maxReadRequestUnits": number},
			"attributeDefinitions": []any{fields{"attributeName": shape, "attributeType": "S"}},
			"keySchema":            []any{fields{"attributeName": shape, "keyType": "HASH"}},
		}
		set(p.UsesKey, "sseSpecification", fields{"sseEnabled": true, "sseType": "KMS", "kmsMasterKeyId": keyARN})
	case database:
		properties = fields{
			"engine": "postgres", "dbInstanceClass": "db.t4g.micro", "allocatedStorage": "20", "masterUsername": "shop",
			"backupRetentionPeriod": number, "dbName": shape, "vpcSecurityGroups": []any{securityGroup},
		}
		set(p.Sourced, "masterUserPassword", "$(Secret/"+sourceName(s.cell)+"/password)")
		set(!p.Sourced, "manageMasterUserPassword", true)
		set(p.UsesKey, "kmsKeyId", keyARN)
	}
	set(p.Name != "" && s.kind != key, kinds[s.kind].nameProperty, p.Name)
	return properties
}

func slotNamed(name string) (slot, bool) {
	for _, s := range allSlots() {
		if s.name() == name {
			return s, true
		}
	}
	return slot{}, false
}
