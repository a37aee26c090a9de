//! Finds the TPU core for each logical core of each replica.

use tfmill_wire::Bytes;
use tfmill_wire::protobuf::decode;
use tfmill_wire::tensorflow::tpu::{ComputationDevice, DeviceAssignment, Topology};

use super::devices::Device;
use crate::prelude::*;

/// A core is found by x, y, z and its number on the chip.
const MESH_RANK: usize = 4;

pub struct Placement {
    /// The host that compiles the program.
    pub compiler: String,
    /// By replica, then by logical core.
    pub cores: Vec<Vec<Device>>,
    /// The same as XLA numbers them, if a topology was given.
    pub assignment: Option<DeviceAssignment>,
}

impl Placement {
    pub fn core(&self, replica: usize, core: usize) -> String {
        self.cores[replica][core].to_string()
    }

    pub fn host(&self, replica: usize, core: usize) -> String {
        host_of(self.cores[replica][core])
    }
}

fn host_of(device: Device) -> String {
    Device { kind: Some("CPU"), id: Some(0), ..device }.to_string()
}

type Checked<T> = std::result::Result<T, String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

pub fn place(
    devices: &[Device],
    replicas: usize,
    cores: usize,
    topology: &'static [u8],
    coordinates: &[i64],
) -> Checked<Placement> {
    let systems = systems(devices)?;
    let tasks = cores_by_task(devices, &systems)?;
    let compiler = host_of(systems[0]);
    if !topology.is_empty() {
        let (cores, assignment) =
            Mesh::new(topology, &tasks)?.assign(replicas, cores, coordinates)?;
        return Ok(Placement { compiler, cores, assignment: Some(assignment) });
    }
    require!(
        coordinates.is_empty(),
        "'device_assignment' must not be set when 'topology' is not set"
    );
    let all = tasks.concat();
    require!(
        replicas == 1 || replicas == all.len(),
        "'num_replicas' must be equal to 1 or {}, got {replicas}",
        all.len()
    );
    require!(cores == 1, "'num_cores_per_replica' must be equal to 1, got {cores}");
    require!(!all.is_empty(), "no TPU devices found");
    let cores = all.into_iter().take(replicas).map(|core| vec![core]).collect();
    Ok(Placement { compiler, cores, assignment: None })
}

/// The `TPU_SYSTEM` of each task, in the order of the tasks.
fn systems(devices: &[Device]) -> Checked<Vec<Device>> {
    let mut systems: Vec<Device> = devices
        .iter()
        .copied()
        .filter(|device| device.kind == Some("TPU_SYSTEM") && device.id == Some(0))
        .collect();
    let &first = systems.first().ok_or("no TPU_SYSTEM devices found")?;
    for system in &systems {
        let [ours, theirs] = [first.job, system.job].map(Option::unwrap_or_default);
        require!(
            ours == theirs,
            "found TPU_SYSTEM devices with conflicting jobs '{ours}' and '{theirs}'"
        );
        let [ours, theirs] = [first.replica, system.replica].map(Option::unwrap_or_default);
        require!(
            ours == theirs,
            "found TPU_SYSTEM devices with conflicting replicas '{ours}' and '{theirs}'"
        );
    }
    systems.sort_by_key(|system| system.task);
    Ok(systems)
}

fn cores_by_task(devices: &[Device], systems: &[Device]) -> Checked<Vec<Vec<Device>>> {
    let task_of = |device: &Device| (device.job, device.replica, device.task);
    let mut by_task: HashMap<_, Vec<Device>> = HashMap::default();
    for device in devices.iter().filter(|device| device.kind == Some("TPU")) {
        by_task.entry(task_of(device)).or_default().push(*device);
    }
    by_task.values_mut().for_each(|cores| cores.sort_by_key(|core| core.id));
    let tasks: Vec<Vec<Device>> = systems
        .iter()
        .map(|system| by_task.get(&task_of(system)).cloned().unwrap_or_default())
        .collect();
    for task in &tasks {
        require!(
            task.len() == tasks[0].len(),
            "expected the number of TPU devices per host to be {}, got {}",
            tasks[0].len(),
            task.len()
        );
    }
    Ok(tasks)
}

struct Mesh {
    shape: Vec<i64>,
    /// By their number in the mesh.
    cores: HashMap<i64, Device>,
}

impl Mesh {
    fn new(bytes: &'static [u8], tasks: &[Vec<Device>]) -> Checked<Self> {
        let topology: Topology = decode(&Bytes::from_static(bytes))
            .map_err(|_| "failed to parse 'topology' attribute to TopologyProto")?;
        let widen =
            |numbers: &[i32]| numbers.iter().map(|&number| i64::from(number)).collect::<Vec<_>>();
        let (shape, coordinates) =
            (widen(&topology.mesh_shape), widen(&topology.device_coordinates));
        require!(
            shape.len() == MESH_RANK,
            "'topology' 'mesh_shape' must be rank {MESH_RANK}, got rank {}",
            shape.len()
        );
        for (axis, size) in shape.iter().enumerate() {
            require!(
                (1..1 << 15).contains(size),
                "'topology' 'mesh_shape' dimension {axis} must be positive and below 32768, got {size}"
            );
        }
        let (count, each) = (tasks.len(), tasks[0].len());
        require!(
            topology.num_tasks as usize == count,
            "number of tasks from available TPU devices must be 'num_tasks' in 'topology' ({}), got {count}",
            topology.num_tasks
        );
        require!(
            topology.num_tpu_devices_per_task as usize == each,
            "number of TPU devices available per task must be 'num_tpu_devices_per_task' in 'topology' ({}), got {each}",
            topology.num_tpu_devices_per_task
        );
        require!(
            coordinates.len() == count * each * MESH_RANK,
            "length of 'device_coordinates' in 'topology' must be 'num_tasks' * 'num_tpus_per_task' * {MESH_RANK} ({count} * {each} * {MESH_RANK}), got {}",
            coordinates.len()
        );
        let mut mesh = Self { shape, cores: HashMap::default() };
        for (point, &core) in coordinates.chunks(MESH_RANK).zip(tasks.iter().flatten()) {
            let number = mesh.number(point, "topology")?;
            require!(
                mesh.cores.insert(number, core).is_none(),
                "'topology' has duplicate device coordinate {}",
                tuple(point)
            );
        }
        Ok(mesh)
    }

    /// Cores of a chip are neighbours, and then x varies fastest.
    fn number(&self, point: &[i64], source: &str) -> Checked<i64> {
        let is_inside = point.iter().zip(&self.shape).all(|(at, &size)| (0..size).contains(at));
        require!(
            is_inside,
            "device coordinate {} in '{source}' is outside of mesh shape {}",
            tuple(point),
            tuple(&self.shape)
        );
        Ok([2, 1, 0, 3].iter().fold(0, |number, &axis| number * self.shape[axis] + point[axis]))
    }

    fn assign(
        &self,
        replicas: usize,
        cores: usize,
        coordinates: &[i64],
    ) -> Checked<(Vec<Vec<Device>>, DeviceAssignment)> {
        require!(
            coordinates.len() == replicas * cores * MESH_RANK,
            "length of 'device_assignment' must be 'num_replicas' * 'num_cores_per_replica' * {MESH_RANK} ({replicas} * {cores} * {MESH_RANK}), got {}",
            coordinates.len()
        );
        let (mut devices, mut used) = (vec![Vec::new(); replicas], HashSet::default());
        let mut computation_devices = vec![ComputationDevice::default(); cores];
        for (index, point) in coordinates.chunks(MESH_RANK).enumerate() {
            let number = self.number(point, "device_assignment")?;
            let core = self.cores.get(&number).ok_or_else(|| {
                format!(
                    "no TPU device found for 'device_assignment' device coordinate {}",
                    tuple(point)
                )
            })?;
            require!(
                used.insert(number),
                "'device_assignment' has duplicate device coordinate {}",
                tuple(point)
            );
            devices[index / cores].push(*core);
            computation_devices[index % cores].replica_device_ids.push(number);
        }
        Ok((
            devices,
            DeviceAssignment {
                replica_count: replicas as i32,
                computation_count: cores as i32,
                computation_devices,
            },
        ))
    }
}

fn tuple(numbers: &[i64]) -> String {
    format!("({})", numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
}
