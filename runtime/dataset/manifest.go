package dataset

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// Format is the version of the layout and the manifest. Readers ignore fields
// that they do not know, so it rises only when an old reader would go wrong.
const Format = 1

// maxManifestBytes holds some six million files.
const maxManifestBytes = 1 << 30

// Names at the top of a dataset.
const (
	ManifestName  = "manifest.json"
	SignatureName = "manifest.sig"
	CardName      = "README.md"
	ArchiveName   = "task-data.tar.gz"
	TasksDir      = "task-data"
	FamiliesDir   = "graders"
)

// Names inside a task's folder.
const (
	InstructionFile = "instruction.md"
	ConfigFile      = "dense_config.json"
	WorkspaceDir    = "environment/seeds"
	OutputDir       = WorkspaceDir + "/output" // the one folder that may be empty
	PackageDir      = "authority/package"
	StateFile       = PackageDir + "/state.bin"
	ContractFile    = PackageDir + "/contract.json"
	GatesFile       = PackageDir + "/gates.json"
)

// Names inside a family's folder.
const (
	SourceDir   = "source"
	SolutionDir = SourceDir + "/solution"
)

// ProgramFile is where a family's folder keeps its program for a platform such as "linux/amd64".
func ProgramFile(platform string) string {
	return "bin/" + strings.ReplaceAll(platform, "/", "-")
}

// Manifest accounts for every byte of a dataset but its own and its signature's.
type Manifest struct {
	Format   int      `json:"format"`
	Compiler string   `json:"compiler"`
	Shard    *Shard   `json:"shard,omitempty"`
	Files    Files    `json:"files"` // those of no family or task
	Families []Family `json:"families"`
	Tasks    []Task   `json:"tasks"`
	Skipped  []Skip   `json:"skipped"`
}

// Shard marks a dataset as part Index, counting from 1, of Count.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Whole identifies the list of tasks that the parts share out.
	Whole string `json:"whole"`
}

// Family is one compiled family.
type Family struct {
	Name      string   `json:"name"`
	Title     string   `json:"title"`
	Domain    string   `json:"domain"`
	Revision  string   `json:"revision"`
	Waivers   []Waiver `json:"waivers,omitempty"`
	Platforms []string `json:"platforms"`
	Files     Files    `json:"files"`
}

// Dir is the family's folder within the dataset.
func (f Family) Dir() string { return FamiliesDir + "/" + f.Name }

// Waiver is a gate or probe that the author turned off.
type Waiver struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Draw is one task that was asked for.
type Draw struct {
	Family string `json:"family"`
	Tier   string `json:"tier"`
	Seed   int64  `json:"seed"`
	Split  string `json:"split"`
}

// TaskID is FAMILY-TIER-SEED.
func (d Draw) TaskID() string { return fmt.Sprintf("%s-%s-%d", d.Family, d.Tier, d.Seed) }

// Task is one sealed task.
type Task struct {
	ID string `json:"id"`
	Draw
	Files Files `json:"files"`
	// Packed is set when the task is in the archive instead of a folder.
	Packed *Extent `json:"packed,omitempty"`
}

// Dir is the task's folder within the dataset.
func (t Task) Dir() string { return TasksDir + "/" + t.ID }

// Visible is a digest of all that the agent is given.
func (t Task) Visible() string {
	visible := t.Files.Under(WorkspaceDir)
	visible["../"+InstructionFile] = t.Files[InstructionFile]
	return visible.Digest()
}

// Skip is a seed that bad luck kept out of the dataset.
type Skip struct {
	Draw
	Reason string `json:"reason"`
	// Visible is set for a repeat of an earlier task; see [Task.Visible].
	Visible string `json:"visible,omitempty"`
}

// Encode writes manifest.json, without holding it all in memory. It refuses one that [Open] would.
func (m *Manifest) Encode(w io.Writer) error { return m.encode(w, maxManifestBytes) }

func (m *Manifest) encode(w io.Writer, limit int64) error {
	out := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	err := json.MarshalEncode(out, m, json.Deterministic(true))
	if err == nil && out.OutputOffset() > limit {
		return fmt.Errorf("these %d tasks have too many files for one manifest, which holds %d MiB: make several datasets", len(m.Tasks), limit>>20)
	}
	return err
}

var errNotManifest = errors.New("it is not the manifest of a tev dataset")

func parseManifest(data []byte) (*Manifest, error) {
	var m Manifest
	err := json.Unmarshal(data, &m)
	if err != nil {
		// A newer format may be laid out in any way, but for its version.
		var version struct {
			Format int `json:"format"`
		}
		_ = json.Unmarshal(data, &version)
		m.Format = version.Format
	}
	switch {
	case m.Format > Format:
		return nil, fmt.Errorf("it has format version %d, and this tev reads up to version %d: install a newer tev", m.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("it is damaged (%w): %s", err, remedy)
	case m.Format < 1 || m.Compiler == "":
		return nil, errNotManifest
	}
	if err := m.validate(); err != nil {
		return nil, fmt.Errorf("it is damaged (%w): %s", err, remedy)
	}
	return &m, nil
}

// validate makes every name safe to join to a folder.
func (m *Manifest) validate() error {
	errs := []error{m.Files.validate()}
	families, tasks := map[string]bool{}, map[string]bool{}
	for _, f := range m.Families {
		if !isName(f.Name) || families[f.Name] || f.Revision == "" {
			return fmt.Errorf("bad or repeated family %q", f.Name)
		}
		families[f.Name] = true
		errs = append(errs, f.Files.validate())
	}
	_, archived := m.Files[ArchiveName]
	for _, t := range m.Tasks {
		if !isName(t.ID) || t.ID != t.TaskID() || tasks[t.ID] || !families[t.Family] || archived != (t.Packed != nil) || archived && min(t.Packed.Offset, t.Packed.Size) < 0 {
			return fmt.Errorf("bad or repeated task %q", t.ID)
		}
		tasks[t.ID] = true
		if err := t.Files.validate(); err != nil {
			return err
		}
	}
	return errors.Join(errs...)
}

func isName(name string) bool { return isPath(name) && path.Base(name) == name }

func isPath(name string) bool { return fs.ValidPath(name) && name != "." }
