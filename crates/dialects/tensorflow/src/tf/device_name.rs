//! Device names such as `/job:worker/replica:0/task:1/device:GPU:0`, any part of which may be left out.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceName<'a> {
    pub job: Option<&'a str>,
    pub replica: Option<u32>,
    pub task: Option<u32>,
    /// `CPU`, `GPU` and so on.
    pub kind: Option<&'a str>,
    pub id: Option<u32>,
}

impl<'a> DeviceName<'a> {
    /// Also reads the older `/cpu:0` and `/gpu:0`. A `*` leaves a part unset.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut name = Self::default();
        if text.is_empty() || text == "/" {
            return Some(name);
        }
        let word = |text: &'a str| (text != "*").then_some(text);
        let number = |text| word(text).map(str::parse::<u32>).transpose().ok();
        for part in text.strip_prefix('/')?.split('/') {
            match part.split_once(':')? {
                ("job", job) => name.job = word(job),
                ("replica", replica) => name.replica = number(replica)?,
                ("task", task) => name.task = number(task)?,
                ("device", device) => {
                    let (kind, id) = device.split_once(':').unwrap_or((device, "*"));
                    (name.kind, name.id) = (word(kind), number(id)?);
                }
                ("cpu" | "CPU", id) => (name.kind, name.id) = (Some("CPU"), number(id)?),
                ("gpu" | "GPU", id) => (name.kind, name.id) = (Some("GPU"), number(id)?),
                _ => return None,
            }
        }
        Some(name)
    }

    /// This name, with its unset parts taken from `other`.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            job: self.job.or(other.job),
            replica: self.replica.or(other.replica),
            task: self.task.or(other.task),
            kind: self.kind.or(other.kind),
            id: self.id.or(other.id),
        }
    }
}

impl Display for DeviceName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.job.map_or(Ok(()), |job| write!(f, "/job:{job}"))?;
        self.replica.map_or(Ok(()), |replica| write!(f, "/replica:{replica}"))?;
        self.task.map_or(Ok(()), |task| write!(f, "/task:{task}"))?;
        match (self.kind, self.id) {
            (Some(kind), Some(id)) => write!(f, "/device:{kind}:{id}"),
            (Some(kind), None) => write!(f, "/device:{kind}:*"),
            (None, _) => Ok(()),
        }
    }
}
