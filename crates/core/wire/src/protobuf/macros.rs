//! Declaring messages.

/// Declares structs that are messages. List fields in the order of their numbers.
///
/// A field is a [`super::Value`], or an `Option`, `Vec` or `BTreeMap` of them. As in proto3, a bare
/// value is not written when it has its default; an `Option` is written whenever it is `Some`.
macro_rules! message {
    ($($(#[$doc:meta])* $message:ident {
        $($(#[$field_doc:meta])* $number:literal $field:ident $(as $text:literal)?: $ty:ty),* $(,)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $message {
            $($(#[$field_doc])* pub $field: $ty),*
        }

        impl $crate::protobuf::Message for $message {
            fn number_of(&self, name: &[u8]) -> Option<u32> {
                $(if name == [$($text,)? stringify!($field)][0].as_bytes() {
                    return Some($number);
                })*
                None
            }

            fn field_mut(&mut self, number: u32) -> Option<&mut dyn $crate::protobuf::Field> {
                match number {
                    $($number => Some(&mut self.$field),)*
                    _ => None,
                }
            }

            fn for_each_field<'a>(
                &'a self,
                visit: &mut dyn FnMut(u32, &'static str, &'a dyn $crate::protobuf::Field),
            ) {
                $(visit($number, [$($text,)? stringify!($field)][0], &self.$field);)*
            }
        }
    )*};
}

/// Declares an enum for a message that is nothing but a `oneof`. It is `Unset` by default.
macro_rules! oneof {
    ($(#[$doc:meta])* $message:ident {
        $($number:literal $name:literal $variant:ident($ty:ty)),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub enum $message {
            #[default]
            Unset,
            $($variant($ty)),*
        }

        impl $crate::protobuf::Message for $message {
            fn number_of(&self, name: &[u8]) -> Option<u32> {
                $(if name == $name.as_bytes() {
                    return Some($number);
                })*
                None
            }

            fn field_mut(&mut self, number: u32) -> Option<&mut dyn $crate::protobuf::Field> {
                match (number, &*self) {
                    $(($number, Self::$variant(_)) => {})*
                    $(($number, _) => *self = Self::$variant(Default::default()),)*
                    _ => return None,
                }
                match self {
                    Self::Unset => None,
                    $(Self::$variant(value) => Some(value)),*
                }
            }

            fn for_each_field<'a>(
                &'a self,
                visit: &mut dyn FnMut(u32, &'static str, &'a dyn $crate::protobuf::Field),
            ) {
                match self {
                    Self::Unset => {}
                    $(Self::$variant(value) => visit($number, $name, value)),*
                }
            }

            fn is_oneof(&self) -> bool {
                true
            }
        }
    };
}

/// Declares enums. Each keeps numbers that it has no name for, and 0 is its default.
macro_rules! enumeration {
    ($($(#[$doc:meta])* $enum:ident { $($number:literal $name:ident),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $enum(pub i32);

        impl $enum {
            $(pub const $name: Self = Self($number);)*

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.0 {
                    $($number => f.write_str(stringify!($name)),)*
                    number => write!(f, "{number}"),
                }
            }
        }

        impl $crate::protobuf::Value for $enum {
            const WIRE: $crate::protobuf::WireType = $crate::protobuf::WireType::Varint;

            fn decode(&mut self, from: &mut $crate::protobuf::Decoder<'_>) -> $crate::Result {
                $crate::protobuf::Value::decode(&mut self.0, from)
            }

            fn parse(&mut self, from: &mut $crate::protobuf::Parser<'_>) -> $crate::Result {
                from.word_as(stringify!($enum), Self::from_name).map(|value| *self = value)
            }

            fn encode(&self, to: &mut $crate::protobuf::Encoder) {
                $crate::protobuf::Value::encode(&self.0, to);
            }

            fn print(&self, name: &str, to: &mut $crate::protobuf::Printer<'_>) -> std::io::Result<()> {
                to.scalar(name, self)
            }

            fn is_default(&self) -> bool {
                self.0 == 0
            }
        }
    )*};
}

pub(crate) use {enumeration, message, oneof};
