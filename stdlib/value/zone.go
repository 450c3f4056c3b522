package value

import (
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a family's program can read no files
)

var zones cache[*time.Location]

// UTC returns the instant as a clock in UTC shows it.
func (t Timestamp) UTC() time.Time { return time.Unix(t.Seconds, t.Nanos).UTC() }

// In returns the instant as a clock shows it in a zone such as Europe/Paris or +05:30.
func (t Timestamp) In(zone string) time.Time { return t.UTC().In(zones.get(zone, loadZone)) }

func loadZone(name string) *time.Location {
	hoursText, minutesText, isOffset := strings.Cut(name, ":")
	if !isOffset {
		zone, err := time.LoadLocation(name)
		if err != nil || name == "Local" { // Local would differ between machines
			Fail(`unknown time zone %s; use a name such as "Europe/Paris" or an offset such as "+05:30"`, show(name))
		}
		return zone
	}
	hours, hoursErr := strconv.Atoi(hoursText)
	minutes, minutesErr := strconv.Atoi(minutesText)
	if hoursErr != nil || minutesErr != nil || hours < -23 || hours > 23 || minutes < 0 || minutes > 59 {
		Fail(`the time zone %s is not an offset from "-23:59" to "+23:59"`, show(name))
	}
	return time.FixedZone("", hours*3600+If(name[0] == '-', -minutes, minutes)*60)
}
