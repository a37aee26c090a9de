//! Placing ops on devices, as attributes or as `tf_device` regions.

pub mod assign;
pub mod cluster_formation;
pub mod constants;
pub mod device_copy;
pub mod from_launch;
pub mod launch_func_to_call;
pub mod outlining;
pub mod resource_devices;
pub mod to_launch;
