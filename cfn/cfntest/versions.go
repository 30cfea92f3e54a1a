package cfntest

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file holds the versions of secrets and parameters.

type secret struct {
	arn, name string
	// versions has the current one last.
	versions []secretVersion
	rotation rotation
}

type secretVersion struct {
	id, value string
	created   time.Time
}

func (c *secret) current() secretVersion { return c.versions[len(c.versions)-1] }

// put makes a new current version.
func (s *Server) put(c *secret, value string) {
	c.versions = append(c.versions, s.nextVersion(c, value))
}

// nextVersion gives no two versions one time, even on a stopped clock.
func (s *Server) nextVersion(c *secret, value string) secretVersion {
	created := s.now.Truncate(time.Millisecond)
	if len(c.versions) > 0 {
		created = latest(created, latest(c.current().created, c.rotation.last).Add(time.Millisecond))
	}
	return secretVersion{s.uuid(), value, created}
}

// stagesOf returns the labels of the version at an index.
func (c *secret) stagesOf(i int) []string {
	return map[int][]string{1: {"AWSCURRENT"}, 2: {"AWSPREVIOUS"}}[len(c.versions)-i]
}

// find returns the index of the version with an ID or a label. With neither, it is the current one.
func (c *secret) find(id, stage string) (index int, found bool) {
	for i, version := range slices.Backward(c.versions) {
		if (id == "" || id == version.id) && (stage == "" || slices.Contains(c.stagesOf(i), stage)) {
			return i, true
		}
	}
	return 0, false
}

// SecretVersion returns the ID of a secret's current version, or "".
func (s *Server) SecretVersion(place Place, id string) string {
	defer s.enter()()
	if found := s.secretAnywhere(s.region(place), id); found != nil {
		return found.current().id
	}
	return ""
}

// RestoreSecret gives a secret's current version the ID and the value that it had in another simulator. It makes no new version,
// and does nothing if there is no such secret.
func (s *Server) RestoreSecret(place Place, id, version, value string) {
	defer s.enter()()
	if found := s.secretAnywhere(s.region(place), id); found != nil {
		current := &found.versions[len(found.versions)-1]
		current.id, current.value = version, value
	}
}

// ForgetOldVersions removes all but the current version of a secret, as AWS does with the oldest once there are 100.
func (s *Server) ForgetOldVersions(place Place, id string) {
	defer s.enter()()
	if found := s.secretAnywhere(s.region(place), id); found != nil {
		found.versions = []secretVersion{found.current()}
	}
}

const (
	noSuchSecret  = "Secrets Manager can't find the specified secret."
	noSuchVersion = "Secrets Manager can't find the specified secret value for that version."
)

func epochSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func getSecretValue(r *request, in struct{ SecretID, VersionID, VersionStage string }) (any, error) {
	c := r.region.secrets[in.SecretID]
	if c == nil {
		return nil, refuse("ResourceNotFoundException", noSuchSecret)
	}
	i, found := c.find(in.VersionID, in.VersionStage)
	if !found {
		return nil, refuse("ResourceNotFoundException", noSuchVersion)
	}
	version := c.versions[i]
	return map[string]any{
		"ARN": c.arn, "Name": c.name, "SecretString": version.value, "VersionId": version.id, "VersionStages": c.stagesOf(i),
		"CreatedDate": epochSeconds(version.created),
	}, nil
}

type parameter struct {
	ARN, Name, Type, Value string
	Version                int
	LastModifiedDate       float64

	earlier *parameter
}

func (s *Server) setParameter(r *region, name, value, kind string) {
	next := parameter{
		ARN: r.arn("ssm", "parameter/"+strings.TrimPrefix(name, "/")), Name: name, Type: kind, Value: value, Version: 1,
		LastModifiedDate: epochSeconds(s.now),
	}
	if last, exists := r.parameters[name]; exists {
		next.Version, next.earlier = last.Version+1, &last
	}
	r.parameters[name] = next
}

// parameterAt takes NAME or NAME:VERSION.
func (r *region) parameterAt(selector string) (parameter, bool) {
	name, version, _ := strings.Cut(selector, ":")
	p, found := r.parameters[name]
	for found && version != "" && version != strconv.Itoa(p.Version) {
		if found = p.earlier != nil; found {
			p = *p.earlier
		}
	}
	return p, found
}
