//! Ties each request to the type of its answer.
//!
//! On the socket a request and a reply are each one enum. The two macros here turn the tables in
//! `request.rs` and `reply.rs` into those enums, and into the conversions that let callers and
//! handlers work with plain types.

use super::{Reply, Request};

/// A kind of request.
pub trait Call: Into<Request> {
    type Answer: Answer;

    /// The request's content, if it is of this kind.
    fn of(request: &Request) -> Option<&Self>;

    /// Runs a handler, which the compiler holds to the right type of answer.
    fn answer<E>(self, handler: impl FnOnce(Self) -> Result<Self::Answer, E>) -> Result<Reply, E> {
        handler(self).map(Into::into)
    }
}

/// A type that a [`Reply`] can carry.
pub trait Answer: Into<Reply> + Send + 'static {
    fn from_reply(reply: Reply) -> Option<Self>;
    fn in_reply(reply: &Reply) -> Option<&Self>;
}

/// Makes [`Reply`], with one variant for each type.
macro_rules! replies {
    ($($(#[$doc:meta])* $variant:ident($answer:ty),)*) => {
        /// Any answer, as it travels.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Reply {
            $($(#[$doc])* $variant($answer),)*
        }
        $(
            impl From<$answer> for Reply {
                fn from(answer: $answer) -> Self {
                    Self::$variant(answer)
                }
            }

            impl super::Answer for $answer {
                fn from_reply(reply: Reply) -> Option<Self> {
                    if let Reply::$variant(answer) = reply { Some(answer) } else { None }
                }

                fn in_reply(reply: &Reply) -> Option<&Self> {
                    if let Reply::$variant(answer) = reply { Some(answer) } else { None }
                }
            }
        )*
    };
}

/// Makes a struct for each line, an enum for each group of lines, and [`Request`] of the groups.
macro_rules! requests {
    ($($(#[$group_doc:meta])* $group:ident {$(
        $(#[$doc:meta])*
        $name:ident $(($content:ty))? $({ $($field:ident: $type:ty),* })? -> $answer:ty;
    )*})*) => {
        /// Any request, as it travels.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Request {
            $($group($group),)*
        }

        impl Request {
            /// The name of its kind.
            pub fn name(&self) -> &'static str {
                match self {
                    $($(Self::$group($group::$name(_)) => stringify!($name),)*)*
                }
            }
        }
        $(
            $(#[$group_doc])*
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            pub enum $group {
                $($name($name),)*
            }
            $(
                requests!(@struct $(#[$doc])* $name $(($content))? $({ $($field: $type),* })?);

                impl From<$name> for Request {
                    fn from(request: $name) -> Self {
                        Self::$group($group::$name(request))
                    }
                }

                impl super::Call for $name {
                    type Answer = $answer;

                    fn of(request: &Request) -> Option<&Self> {
                        match request {
                            Request::$group($group::$name(request)) => Some(request),
                            _ => None,
                        }
                    }
                }
            )*
        )*
    };
    (@struct $(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $name { $(pub $field: $type),* }
    };
    (@struct $(#[$doc:meta])* $name:ident $(($content:ty))?) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $name $((pub $content))?;
    };
}

pub(super) use {replies, requests};
